package cli

import (
	"bufio"
	"context"
	"errors"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"shorten/internal/api"
	"shorten/store"
)

// An input is a URL to shorten, or the error that ended the reading.
type input struct {
	url  string
	line int // of standard input; 0 for an argument
	err  error
}

func (in input) blank() bool { return in.line > 0 && strings.TrimSpace(in.url) == "" }

// nextBatch waits for one input, and then takes those that are ready, up to the limits
// of a batch. Each input takes overhead bytes besides its URL. The batch is empty when
// there are no more inputs.
func nextBatch(ctx context.Context, inputs <-chan input, overhead int) ([]input, error) {
	const batchBytes = 128 << 10 // It fits a stranger's limit too.
	var batch []input
	size := 0
	for {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case in, more := <-inputs:
			if !more {
				return batch, nil
			}
			batch = append(batch, in)
			size += len(in.url) + overhead
		}
		if len(inputs) == 0 || len(batch) >= api.MaxBatch || size >= batchBytes {
			return batch, nil
		}
	}
}

// readInputs sends each argument to inputs, and each line of standard input for "-".
func (a *app) readInputs(args []string, inputs chan<- input) {
	defer close(inputs)
	for _, arg := range args {
		if arg != "-" {
			inputs <- input{url: arg}
			continue
		}
		lines := bufio.NewScanner(transform.NewReader(a.stdin, unicode.BOMOverride(transform.Nop)))
		line := 1
		for lines.Scan() {
			inputs <- input{url: lines.Text(), line: line}
			line++
		}
		err := lines.Err()
		if errors.Is(err, bufio.ErrTooLong) {
			err = store.Invalidf("line %d is longer than any URL may be; the rest was not read", line)
		}
		if err != nil {
			inputs <- input{err: err}
			return
		}
	}
}
