package store

import (
	"bufio"
	"container/heap"
	"encoding/gob"
	"errors"
	"io"
	"iter"
	"slices"
)

// sortedRuns are sorted lists of positions, one after another in a scratch file.
type sortedRuns struct {
	newFile func() (TempFile, error)
	file    TempFile
	ends    []int64
}

// runChunk is how many positions of a run are written, and so read, at a time.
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
	buffer := bufio.NewWriter(r.file)
	encoder := gob.NewEncoder(buffer)
	for chunk := range slices.Chunk(run, runChunk) {
		if err := encoder.Encode(chunk); err != nil {
			return DiskError(err)
		}
	}
	if err := buffer.Flush(); err != nil {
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
			run := &runReader{rest: gob.NewDecoder(io.NewSectionReader(r.file, start, end-start))}
			if err := run.rest.Decode(&run.chunk); err != nil {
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
	rest  *gob.Decoder // nil if the chunk is the whole run
}

func (r *runReader) take() (l sortedLink, err error) {
	l, r.chunk = r.chunk[0], r.chunk[1:]
	if len(r.chunk) == 0 && r.rest != nil {
		r.chunk = nil // gob would keep old values where the new ones are zero.
		err = r.rest.Decode(&r.chunk)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return l, err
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
