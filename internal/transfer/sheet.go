package transfer

// AppendSheetRow appends the cells of a line of CSV, so that each stays text in a spreadsheet.
func AppendSheetRow(line []byte, cells ...string) []byte {
	for i, cell := range cells {
		if i > 0 {
			line = append(line, ',')
		}
		line = append(line, textCell(cell)...)
	}
	return append(line, "\r\n"...)
}
