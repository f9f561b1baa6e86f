package record

import (
	"encoding/binary"
	"math/bits"
)

// ColumnPadding is how many bytes must follow the last column of a record,
// since At reads eight at a time.
const ColumnPadding = 8

// A Column is a list of numbers below 1<<56, each in as many bits as the largest
// needs. It is read in place, in any order.
type Column struct {
	data  []byte
	width uint
	mask  uint64
}

// AppendColumn appends the width of the numbers, and then their bits. The reader
// must know how many there are.
func AppendColumn(b []byte, numbers []uint64) []byte {
	var all uint64
	for _, n := range numbers {
		all |= n
	}
	width := bits.Len64(all)
	b = append(b, byte(width))
	var pending uint64
	pendingBits := 0
	for _, n := range numbers {
		pending |= n << pendingBits
		for pendingBits += width; pendingBits >= 8; pendingBits -= 8 {
			b = append(b, byte(pending))
			pending >>= 8
		}
	}
	if pendingBits > 0 {
		b = append(b, byte(pending))
	}
	return b
}

// ReadColumn reads a column of length numbers from the start of data, which must
// have ColumnPadding bytes of capacity beyond its end.
func ReadColumn(data []byte, length int) (c Column, rest []byte, ok bool) {
	const maxWidth = 56
	if len(data) == 0 || data[0] > maxWidth {
		return Column{}, nil, false
	}
	width := uint(data[0])
	end := 1 + (length*int(width)+7)/8
	if end > len(data) || end+ColumnPadding > cap(data) {
		return Column{}, nil, false
	}
	return Column{data[1 : end+ColumnPadding], width, 1<<width - 1}, data[end:], true
}

// At returns the number at index i.
func (c *Column) At(i int) uint64 {
	bit := uint(i) * c.width
	return binary.LittleEndian.Uint64(c.data[bit/8:]) >> (bit % 8) & c.mask
}

// AllZero reports whether every number is 0.
func (c *Column) AllZero() bool { return c.width == 0 }
