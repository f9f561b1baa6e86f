package web

import (
	"strconv"

	"shorten/internal/api"
	"shorten/internal/transfer"
)

// These bound the rows that an import's page lists, and the bytes of its download.
const (
	shownRows       = 1000
	largestDownload = 8 << 20
)

// An importResult is the reports of an import's steps, taken together.
type importResult struct {
	Report       api.ImportReport
	LeftOut      []byte // the rows that were left out, as CSV
	Downloadable int64  // how many rows LeftOut has
}

func (r *importResult) add(step api.ImportReport) {
	problems, warnings := r.Report.Problems, r.Report.Warnings
	for _, row := range step.Problems {
		row.Reason = row.Reword(row.Reason, onThisPage)
		if len(problems) < shownRows {
			problems = append(problems, row)
		}
		r.addToDownload(row)
	}
	for _, row := range step.Warnings[:min(len(step.Warnings), shownRows-len(warnings))] {
		row.Reason = row.Reword(row.Reason, onThisPage)
		warnings = append(warnings, row)
	}
	step.Links = api.AppendSome(r.Report.Links, step.Links)
	r.Report = step
	r.Report.Problems, r.Report.Warnings = problems, warnings
}

func (r *importResult) addToDownload(row api.RowProblem) {
	if len(r.LeftOut) == 0 {
		r.LeftOut = []byte("\uFEFFline,code,reason\r\n") // Excel needs the mark to read UTF-8.
	}
	if len(r.LeftOut) < largestDownload {
		r.LeftOut = append(r.LeftOut, strconv.Itoa(row.Line)+","...)
		r.LeftOut = transfer.AppendSheetRow(r.LeftOut, row.Code, row.Reason)
		r.Downloadable++
	}
}

// counts returns the result without its lists of rows.
func (r importResult) counts() importResult {
	r.Report.Problems, r.Report.Warnings, r.Report.Links = nil, nil, nil
	return importResult{Report: r.Report}
}
