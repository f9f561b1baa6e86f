package testbed

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
)

// Damage returns a copy of a data file with one page spoiled, in a way that changes with
// round. It spares the two meta pages, whose loss is the same as that of a last commit.
func Damage(sound []byte, random *rand.Rand, round int) []byte {
	const pageSizeAt, itemsAt = 24, 10
	content, size := bytes.Clone(sound), int(binary.NativeEndian.Uint32(sound[pageSizeAt:]))
	pages := len(content) / size
	victim := content[(2+random.IntN(pages-2))*size:][:size]
	switch round % 7 {
	case 0:
		clear(victim)
	case 1: // Most of a page may be unused.
		victim[random.IntN(max(len(bytes.TrimRight(victim, "\x00")), 1))] ^= 1 << random.IntN(8)
	case 2: // The page's header and its first items.
		victim[random.IntN(64)] ^= 1 << random.IntN(8)
	case 3:
		for i := random.IntN(size); i < size; i++ {
			victim[i] = byte(random.Uint32())
		}
	case 4: // A write that went to the wrong place.
		copy(victim, content[random.IntN(pages)*size:])
	case 5: // A sector that was lost.
		clear(victim[512*random.IntN(size/512):][:512])
	case 6:
		victim[itemsAt] ^= 1 << random.IntN(3)
	}
	return content
}
