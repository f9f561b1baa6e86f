package bolt

import (
	"encoding/binary"
	"hash/crc32"
	"math"
	"sort"

	"shorten/store"
	"shorten/store/internal/record"
)

// A batch of clicks is appended to the log as one value, which is searched in
// place: the number of rows, the rows, their kinds and codes, and a checksum. A
// row is a link, the offset of its kind, a count, and the offset of its code.
// Format 1 had no codes, and so did not set hasCodes in the number of rows.
const (
	rowCountSize   = 4
	format1RowSize = idSize + 4 + 4
	rowSize        = format1RowSize + 4
	hasCodes       = 1 << 31
)

func batchRecord(batch *store.ClickBatch) []byte {
	// The texts are appended in their place, and the rows before them are filled in afterwards.
	textsStart := rowCountSize + rowSize*len(batch.Rows)
	b := make([]byte, textsStart, textsStart+textsSize(batch))
	b = record.AppendText(b, "") // The empty code has the offset 0.
	offsets := make([]uint32, len(batch.Kinds))
	var kind []byte
	for i := range batch.Kinds {
		offsets[i] = uint32(len(b) - textsStart)
		kind = appendKind(kind[:0], &batch.Kinds[i])
		b = append(binary.AppendUvarint(b, uint64(len(kind))), kind...)
	}
	rows := binary.BigEndian.AppendUint32(b[:0], hasCodes|uint32(len(batch.Rows)))
	for _, row := range batch.Rows {
		codeOffset := 0
		if row.Code != "" {
			codeOffset = len(b) - textsStart
			b = record.AppendText(b, row.Code)
		}
		rows = appendID(rows, row.Link)
		rows = binary.BigEndian.AppendUint32(rows, offsets[row.Kind])
		rows = binary.BigEndian.AppendUint32(rows, row.N)
		rows = binary.BigEndian.AppendUint32(rows, uint32(codeOffset))
	}
	copy(b, rows) // b has moved if textsSize was too low.
	return record.AppendChecksum(b, 0, 0)
}

func appendKind(b []byte, k *store.ClickKind) []byte {
	b = record.AppendNumbers(append(b, record.Bit(k.Bot, 1)), int64(k.Quarter))
	for _, name := range kindNames(k) {
		b = record.AppendText(b, name)
	}
	return record.AppendNumbers(b, int64(k.Domain))
}

func kindNames(k *store.ClickKind) [7]string {
	return [...]string{k.Referrer, k.Country, k.Browser, k.System, k.Device, k.Source, k.Destination}
}

// textsSize estimates the bytes that follow the rows. With many splits they are
// megabytes, which a growing buffer would copy several times.
func textsSize(batch *store.ClickBatch) int {
	const numbersOfKind = 20 // its lengths, quarter and domain
	size := 1 + crc32.Size
	for i := range batch.Kinds {
		size += numbersOfKind
		for _, name := range kindNames(&batch.Kinds[i]) {
			size += len(name)
		}
	}
	for _, row := range batch.Rows {
		size += 1 + len(row.Code)
	}
	return size
}

// Readers search a batch without the time that its checksum would take.
const malformedBatch = damageFound("a batch of clicks is malformed")

// A loggedBatch is a batch in the log, or the rows of it that are still to be read.
type loggedBatch struct {
	rows, texts []byte
	format1     bool
}

func readBatch(data []byte) loggedBatch {
	if len(data) < rowCountSize {
		panic(malformedBatch)
	}
	count := binary.BigEndian.Uint32(data)
	batch := loggedBatch{format1: count&hasCodes == 0}
	end := rowCountSize + int64(batch.rowSize())*int64(count&^hasCodes)
	if end > int64(len(data)) {
		panic(malformedBatch)
	}
	batch.rows, batch.texts = data[rowCountSize:end], data[end:]
	return batch
}

func (b *loggedBatch) rowSize() int {
	if b.format1 {
		return format1RowSize
	}
	return rowSize
}

// firstLink returns the link of the first row, or MaxUint64.
func (b *loggedBatch) firstLink() uint64 {
	if len(b.rows) == 0 {
		return math.MaxUint64
	}
	return readID(b.rows)
}

// skipTo drops the rows of the links below link.
func (b *loggedBatch) skipTo(link uint64) {
	size := b.rowSize()
	skipped := sort.Search(len(b.rows)/size, func(i int) bool { return readID(b.rows[i*size:]) >= link })
	b.rows = b.rows[skipped*size:]
}

// takeUntil visits the rows of the links below end, and drops them.
func (b *loggedBatch) takeUntil(end uint64, visit func(loggedRow)) {
	for size := b.rowSize(); b.firstLink() < end; b.rows = b.rows[size:] {
		row := loggedRow{
			link: readID(b.rows), kind: b.text(b.rows[idSize:]), n: int64(binary.BigEndian.Uint32(b.rows[idSize+4:])), format1: b.format1,
		}
		if len(row.kind) == 0 {
			panic(malformedBatch)
		}
		if !b.format1 {
			row.code = b.text(b.rows[format1RowSize:])
		}
		visit(row)
	}
}

// text returns the kind or code whose offset is at the start of field.
func (b *loggedBatch) text(field []byte) []byte {
	text := b.texts[min(uint(binary.BigEndian.Uint32(field)), uint(len(b.texts))):]
	size, skip := binary.Uvarint(text)
	if skip <= 0 || size > uint64(len(text)-skip) {
		panic(malformedBatch)
	}
	return text[skip:][:size]
}

// A loggedRow is a row of a loggedBatch.
type loggedRow struct {
	link       uint64
	n          int64
	kind, code []byte
	format1    bool
}

func (r loggedRow) clicks() store.Clicks {
	if r.kind[0] != 0 {
		return store.Clicks{Bots: r.n}
	}
	return store.Clicks{People: r.n}
}

// clickKind decodes the row's kind. The fields that format 1 lacks are read as empty.
func (r loggedRow) clickKind() store.ClickKind {
	fields := record.Reader{Rest: string(r.kind[1:])}
	return store.ClickKind{
		Quarter: store.Quarter(fields.Number()),
		Visitor: store.Visitor{
			Bot: r.kind[0] != 0, Referrer: fields.Text(), Country: fields.Text(), Browser: fields.Text(), System: fields.Text(), Device: fields.Text(),
		},
		Source: fields.Text(), Destination: fields.Text(), Domain: store.DomainID(fields.Number()),
	}
}

// A kindCache holds decoded kinds by their bytes in the log.
type kindCache map[string]*store.ClickKind

func (c kindCache) of(row loggedRow) *store.ClickKind {
	kind := c[string(row.kind)]
	if kind == nil {
		if len(c) >= 4*store.MaxKinds {
			clear(c)
		}
		kind = new(row.clickKind())
		c[string(row.kind)] = kind
	}
	return kind
}
