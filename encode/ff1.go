package encode

import (
	"crypto/cipher"
	"encoding/binary"
	"math/bits"
	"sync"
)

const (
	rounds    = 10
	blockSize = 16
)

// ff1 is the format-preserving cipher of NIST SP 800-38G, on numerals of one
// length whose halves fit 32 bits, with a tweak short enough for one block.
type ff1 struct {
	block   cipher.Block
	modulus [2]uint64       // of the left and the right half
	width   int             // bytes that a half takes
	prefix  [blockSize]byte // the encrypted block P, with the tweak added
	scratch *sync.Pool      // reused blocks, since passing one to cipher.Block moves it to the heap
}

func newFF1(block cipher.Block, base uint64, length int, tweak []byte) *ff1 {
	left := length / 2
	f := &ff1{
		block:   block,
		modulus: [2]uint64{pow(base, left), pow(base, length-left)},
		scratch: &sync.Pool{New: func() any { return new([blockSize]byte) }},
	}
	f.width = (bits.Len64(f.modulus[1]-1) + 7) / 8
	p := []byte{1, 2, 1, 0, 0, byte(base), rounds, byte(left)}
	p = binary.BigEndian.AppendUint32(p, uint32(length))
	p = binary.BigEndian.AppendUint32(p, uint32(len(tweak)))
	block.Encrypt(p, p)
	for i, b := range tweak {
		p[i] ^= b
	}
	f.prefix = [blockSize]byte(p)
	return f
}

// round is the round function, reduced by the modulus of the half it is added to.
func (f *ff1) round(q *[blockSize]byte, i int, half uint64) uint64 {
	copy(q[:8], f.prefix[:8])
	roundAndHalf := uint64(i)<<(8*f.width) | half
	binary.BigEndian.PutUint64(q[8:], binary.BigEndian.Uint64(f.prefix[8:])^roundAndHalf)
	f.block.Encrypt(q[:], q[:])
	return binary.BigEndian.Uint64(q[:]) % f.modulus[i%2]
}

func (f *ff1) encrypt(n uint64) uint64 {
	q := f.scratch.Get().(*[blockSize]byte)
	defer f.scratch.Put(q)
	a, b := n/f.modulus[1], n%f.modulus[1]
	for i := range rounds {
		a, b = b, reduce(a+f.round(q, i, b), f.modulus[i%2])
	}
	return a*f.modulus[1] + b
}

func (f *ff1) decrypt(n uint64) uint64 {
	q := f.scratch.Get().(*[blockSize]byte)
	defer f.scratch.Put(q)
	a, b := n/f.modulus[1], n%f.modulus[1]
	for i := rounds - 1; i >= 0; i-- {
		m := f.modulus[i%2]
		a, b = reduce(b+m-f.round(q, i, a), m), a
	}
	return a*f.modulus[1] + b
}

// reduce returns n mod m for n below 2m, without a division. If n is below m, n-m wraps
// around to a huge number, and min picks n.
func reduce(n, m uint64) uint64 { return min(n, n-m) }
