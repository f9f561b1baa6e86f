package store

import (
	"bufio"
	"container/heap"
	"encoding/binary"
	"errors"
	"io"
	"iter"
	"slices"

	"shorten/store/internal/record"
)

// sortedRuns are sorted lists of positions, one after another in a scratch file.
type sortedRuns struct {
	newFile func() (TempFile, error)
	file    TempFile
	ends    []int64
}

// runChunk is how many positions of a run are read at a time.
const runChunk = 128

func (r *sortedRuns) close() {
	if r.file.File != nil {
		r.file.Close()
	}
}

func (r *sortedRuns) add(run []sortedLink) (err error) {
	if r.file.File == nil {
		if r.file, err = r.newFile(); err != nil {
			return err
		}
	}
	var data, chunk []byte
	for links := range slices.Chunk(run, runChunk) {
		chunk = chunk[:0]
		for _, l := range links {
			chunk = record.AppendText(record.AppendNumbers(chunk, l.Number, int64(l.ID), int64(l.size)), l.Text)
		}
		data = append(binary.AppendUvarint(data, uint64(len(chunk))), chunk...)
	}
	if _, err := r.file.Write(data); err != nil {
		return DiskError(err)
	}
	end, err := r.file.Seek(0, io.SeekCurrent)
	r.ends = append(r.ends, end)
	return err
}

// merge returns the positions of all runs, and of one more that is in memory, in their order.
func (r *sortedRuns) merge(order *Query, last []sortedLink) iter.Seq2[sortedLink, error] {
	return func(yield func(sortedLink, error) bool) {
		readers := &runHeap{order: order}
		if len(last) > 0 {
			readers.runs = append(readers.runs, &runReader{chunk: last})
		}
		var start int64
		for _, end := range r.ends {
			run := &runReader{rest: bufio.NewReader(io.NewSectionReader(r.file, start, end-start))}
			if err := run.refill(); err != nil {
				yield(sortedLink{}, err)
				return
			}
			readers.runs, start = append(readers.runs, run), end
		}
		heap.Init(readers)
		for readers.Len() > 0 {
			run := readers.runs[0]
			l, err := run.take()
			if !yield(l, err) || err != nil {
				return
			}
			if len(run.chunk) == 0 {
				heap.Pop(readers)
			} else {
				heap.Fix(readers, 0)
			}
		}
	}
}

// A runReader holds the next positions of a run. Its chunk is empty only at the end.
type runReader struct {
	chunk []sortedLink
	rest  *bufio.Reader // nil if the chunk is the whole run
}

func (r *runReader) take() (l sortedLink, err error) {
	l, r.chunk = r.chunk[0], r.chunk[1:]
	if len(r.chunk) == 0 && r.rest != nil {
		err = r.refill()
	}
	return l, err
}

func (r *runReader) refill() error {
	size, err := binary.ReadUvarint(r.rest)
	if errors.Is(err, io.EOF) {
		return nil
	} else if err != nil {
		return err
	}
	data := make([]byte, size)
	if _, err := io.ReadFull(r.rest, data); err != nil {
		return err
	}
	r.chunk = make([]sortedLink, 0, runChunk)
	for fields := (record.Reader{Rest: string(data)}); fields.Rest != ""; {
		var l sortedLink
		l.Number, l.ID, l.size, l.Text = fields.Number(), uint64(fields.Number()), int(fields.Number()), fields.Text()
		r.chunk = append(r.chunk, l)
	}
	return nil
}

// A runHeap is a heap.Interface whose top is the run with the first position.
type runHeap struct {
	order *Query
	runs  []*runReader
}

func (h *runHeap) Len() int      { return len(h.runs) }
func (h *runHeap) Swap(i, j int) { h.runs[i], h.runs[j] = h.runs[j], h.runs[i] }
func (h *runHeap) Push(run any)  { h.runs = append(h.runs, run.(*runReader)) }

func (h *runHeap) Less(i, j int) bool {
	return h.order.Compare(h.runs[i].chunk[0].Position, h.runs[j].chunk[0].Position) < 0
}

func (h *runHeap) Pop() any {
	last := h.runs[len(h.runs)-1]
	h.runs = h.runs[:len(h.runs)-1]
	return last
}
