package api

// ImportStream is the media type in which an import sends a report for each
// step, one a line, each with the problems and warnings since the last.
const ImportStream = "application/x-ndjson"

// An ImportReport says how far an import has come.
type ImportReport struct {
	Format    string         `json:"format"`
	Program   string         `json:"program,omitempty"` // the shortener that wrote the file, if it shows
	DryRun    bool           `json:"dry_run"`
	Created   int64          `json:"created"`
	Updated   int64          `json:"updated"`
	Unchanged int64          `json:"unchanged"` // rows that were there already
	Failed    int64          `json:"failed"`
	Problems  []RowProblem   `json:"problems"` // about rows that were left out
	Warned    int64          `json:"warned"`   // the number of warnings
	Warnings  []RowProblem   `json:"warnings"` // about rows that came in, but not whole
	Unused    []UnusedColumn `json:"unused_columns"`
	Done      bool           `json:"done"`
	Error     string         `json:"error,omitempty"` // why it ended before the file did

	// These are as in a BulkReport, for the links that were updated.
	ID    string     `json:"id,omitempty"`
	Links []BulkLink `json:"links,omitempty"`
}

// Rows returns how many rows have been dealt with.
func (r *ImportReport) Rows() int64 { return r.Created + r.Updated + r.Unchanged + r.Failed }

// A RowProblem says why a row, or a part of it, was left out.
type RowProblem struct {
	Line   int    `json:"line"`
	Code   string `json:"code,omitempty"`
	Reason string `json:"reason"`
	Advised
}

// An UnusedColumn is a column or a member whose values the import did not use.
type UnusedColumn struct {
	Name string `json:"name"`
	Rows int64  `json:"rows"` // that had a value in it
}
