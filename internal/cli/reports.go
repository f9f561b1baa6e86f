package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"syscall"

	"shorten/internal/api"
	"shorten/store"
)

// followReports sends a request that answers with a report for each step of its work.
// It passes each to step until that says it is the last, which it returns. If the reports
// break off, the error ends with what advise returns.
func followReports[Report any](ctx context.Context, client *api.Client, request api.Request,
	step func(*Report) (last bool, err error), advise func() string,
) (Report, error) {
	var none Report
	request.Accept = api.ReportStream
	reports, err := client.Open(ctx, request)
	if errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.EPIPE) {
		return none, fmt.Errorf("%w; part of the work may be done, so %s", err, advise())
	}
	if err != nil {
		return none, err
	}
	defer reports.Close()
	for decoder := json.NewDecoder(reports); ; {
		var report Report
		err := decoder.Decode(&report)
		if err != nil && ctx.Err() != nil {
			return none, store.Refuse(errInterrupted, "interrupted; %s", advise())
		}
		if err != nil {
			return none, store.Refuse(api.ErrNoAnswer, "the work was interrupted (%v); %s", err, advise())
		}
		if last, err := step(&report); last || err != nil {
			return report, err
		}
	}
}

// adviseRerun says what to do about an import or a bulk change that has broken off.
func adviseRerun(bulkID string) string {
	return "run it again to finish it" + textIf(bulkID != "", ", or take back its changes with `shorten undo --bulk "+bulkID+"`")
}

// An ending is how an import or a bulk change has ended.
type ending struct {
	summary string
	bulkID  string // of the changes that can be taken back, if there are any
	undo    string // what to call those, such as "it"
	failed  int64
	stopped string // what was left undone and why, if it ended early
}

// finishReports prints the last report or its summary, and fails unless all went well.
func (a *app) finishReports(report any, e ending) error {
	err := a.result(report, e.summary)
	if e.bulkID != "" && !a.json {
		a.note("To take %s back: shorten undo --bulk %s", e.undo, e.bulkID)
	}
	switch {
	case e.stopped != "":
		return errors.New(e.stopped)
	case e.failed > 0:
		return store.Refuse(errSomeFailed, "%s", e.summary)
	}
	return err
}
