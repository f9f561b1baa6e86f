package record

import (
	"encoding/binary"
	"math/bits"
)

// ColumnPadding is how many bytes must follow the last column of a record,
// since At reads eight at a time.
const ColumnPadding = 8

// maxWidth is how many bits one read of eight bytes yields, wherever in a byte they start.
const maxWidth = 56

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
	return binary.LittleEndian.Uint64(c.data[bit/8:bit/8+8]) >> (bit % 8) & c.mask
}

// AppendEqual appends the indexes from start up to end whose number is n. The
// column must not be AllZero, and n must fit its width. It compares all the
// numbers of a machine word at once.
func (c *Column) AppendEqual(indexes []int32, start, end int, n uint64) []int32 {
	width := uint32(c.width)
	perWord := maxWidth / width
	ones := (1<<(perWord*width) - 1) / c.mask // the lowest bit of each number
	highBits := ones << (width - 1)
	lowBits, wanted := highBits-ones, ones*n
	for ; start < end; start += int(perWord) {
		bit := uint(start) * c.width
		difference := binary.LittleEndian.Uint64(c.data[bit/8:])>>(bit%8) ^ wanted
		// The addition carries into the high bit of each number that differs in a lower one.
		equal := highBits &^ (difference&lowBits + lowBits | difference)
		for ; equal != 0; equal &= equal - 1 {
			if i := start + int(uint32(bits.TrailingZeros64(equal))/width); i < end {
				indexes = append(indexes, int32(i))
			}
		}
	}
	return indexes
}

// AddWeights adds each weight to sums, at the place that the number at its index gives.
func (c *Column) AddWeights(sums []int64, indexes []int32, weights []int64) {
	data, width, mask := c.data, c.width, c.mask // Unlike with At, these stay in registers.
	weights = weights[:len(indexes)]
	for i, index := range indexes {
		bit := uint(index) * width
		sums[binary.LittleEndian.Uint64(data[bit/8:bit/8+8])>>(bit%8)&mask] += weights[i]
	}
}

// AllZero reports whether every number is 0.
func (c *Column) AllZero() bool { return c.width == 0 }
