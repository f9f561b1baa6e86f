package record

import (
	"encoding/binary"
	"hash/crc32"
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// checksum covers the key too, so that a record under the wrong one fails.
func checksum(body []byte, key uint64) uint32 {
	return crc32.Update(uint32(key)^uint32(key>>32), castagnoli, body)
}

// AppendChecksum appends the checksum of b[start:].
func AppendChecksum(b []byte, start int, key uint64) []byte {
	return binary.BigEndian.AppendUint32(b, checksum(b[start:], key))
}

// MaxSize is far above the length of any record. A damaged page can claim any length.
const MaxSize = 1 << 26

// VerifyChecksum returns data without its checksum, and whether that is right.
func VerifyChecksum(data []byte, key uint64) (body []byte, ok bool) {
	if len(data) < crc32.Size || len(data) > MaxSize {
		return nil, false
	}
	body = data[:len(data)-crc32.Size]
	return body, binary.BigEndian.Uint32(data[len(body):]) == checksum(body, key)
}
