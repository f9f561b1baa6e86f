package static

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"os"
)

// A zipWriter writes small files, uncompressed, as a Zip64 archive. A zip ends in a
// directory of all its files, which archive/zip keeps in memory. Here it waits in a
// temporary file.
type zipWriter struct {
	out       *bufio.Writer
	spool     *os.File
	directory *bufio.Writer // writes to spool
	offset    uint64        // of the next file
	files     uint64
}

// The fields of a zip, as PKWARE's APPNOTE.TXT defines them.
const (
	zipVersion    = 45 // the first with Zip64
	zipMadeOnUnix = 3<<8 | zipVersion
	zipUTF8Names  = 1 << 11
	zipDate       = 1<<5 | 1 // 1 January 1980, so that the same links give the same bytes
	zipFileMode   = 0o100644 << 16
)

func newZipWriter(out *bufio.Writer) (*zipWriter, error) {
	spool, err := os.CreateTemp("", "shorten-zip-")
	if err != nil {
		return nil, fmt.Errorf("a zip needs a temporary file: %w", err)
	}
	_ = os.Remove(spool.Name()) // Where an open file can lose its name, a crash then leaves nothing behind.
	return &zipWriter{out: out, spool: spool, directory: bufio.NewWriterSize(spool, bufferSize)}, nil
}

// A zipRecord is built from little-endian numbers.
type zipRecord []byte

func (r zipRecord) u16(n uint16) zipRecord { return binary.LittleEndian.AppendUint16(r, n) }
func (r zipRecord) u32(n uint32) zipRecord { return binary.LittleEndian.AppendUint32(r, n) }
func (r zipRecord) u64(n uint64) zipRecord { return binary.LittleEndian.AppendUint64(r, n) }

func (z *zipWriter) add(name string, content []byte) {
	// Both headers have the version, flags, method, time, date, checksum, two sizes and the name's length.
	size := uint32(len(content))
	shared := zipRecord(nil).u16(zipVersion).u16(zipUTF8Names).u16(0).u16(0).u16(zipDate)
	shared = shared.u32(crc32.ChecksumIEEE(content)).u32(size).u32(size).u16(uint16(len(name)))

	local := append(zipRecord("PK\x03\x04"), shared...).u16(0)
	local = append(append(local, name...), content...)
	_, _ = z.out.Write(local)

	var extra zipRecord
	if z.offset >= math.MaxUint32 {
		extra = extra.u16(1).u16(8).u64(z.offset)
	}
	// The lengths of extra field and comment are followed by the disk, two kinds of attributes and the offset.
	entry := append(zipRecord("PK\x01\x02").u16(zipMadeOnUnix), shared...).u16(uint16(len(extra))).u16(0)
	entry = entry.u16(0).u16(0).u32(zipFileMode).u32(uint32(min(z.offset, math.MaxUint32)))
	_, _ = z.directory.Write(append(append(entry, name...), extra...))

	z.offset += uint64(len(local))
	z.files++
}

// finish writes the directory, and the records that say where it is.
func (z *zipWriter) finish() error {
	if err := z.directory.Flush(); err != nil {
		return err
	}
	copied, err := io.Copy(z.out, io.NewSectionReader(z.spool, 0, math.MaxInt64))
	if err != nil {
		return err
	}
	size := uint64(copied)
	var end zipRecord
	if z.files >= math.MaxUint16 || z.offset+size >= math.MaxUint32 {
		const restOfRecord = 44
		end = zipRecord("PK\x06\x06").u64(restOfRecord).u16(zipMadeOnUnix).u16(zipVersion).u32(0).u32(0)
		end = end.u64(z.files).u64(z.files).u64(size).u64(z.offset)
		end = append(end, "PK\x06\x07"...).u32(0).u64(z.offset + size).u32(1)
	}
	files := uint16(min(z.files, math.MaxUint16))
	end = append(end, "PK\x05\x06"...).u16(0).u16(0).u16(files).u16(files)
	end = end.u32(uint32(min(size, math.MaxUint32))).u32(uint32(min(z.offset, math.MaxUint32))).u16(0)
	_, err = z.out.Write(end)
	return err
}

func (z *zipWriter) close() {
	z.spool.Close()
	_ = os.Remove(z.spool.Name())
}
