// Package record has the parts from which both engines build the values that they
// store: numbers, text, the flags of a link, tagged fields, and a checksum.
package record

import (
	"encoding/binary"
	"time"
)

// AppendNumbers appends a varint for each number.
func AppendNumbers(b []byte, numbers ...int64) []byte {
	for _, n := range numbers {
		b = binary.AppendUvarint(b, uint64(n))
	}
	return b
}

// AppendText appends a text after its length.
func AppendText(b []byte, text string) []byte {
	return append(binary.AppendUvarint(b, uint64(len(text))), text...)
}

// AppendTexts appends a list of texts after their number.
func AppendTexts(b []byte, texts []string) []byte {
	b = binary.AppendUvarint(b, uint64(len(texts)))
	for _, text := range texts {
		b = AppendText(b, text)
	}
	return b
}

// A Reader takes apart what the append functions wrote. It works on a string,
// so that all the text of a record shares one allocation. Past the end it
// returns zeros, and sets Failed.
type Reader struct {
	Rest   string
	Failed bool
}

// Done reports whether everything was read, and nothing failed.
func (r *Reader) Done() bool { return !r.Failed && r.Rest == "" }

// Number reads one number of AppendNumbers.
func (r *Reader) Number() int64 {
	var n uint64
	for i := 0; i < len(r.Rest) && i < binary.MaxVarintLen64; i++ {
		n |= uint64(r.Rest[i]&0x7f) << (7 * i)
		if r.Rest[i] < 0x80 {
			r.Rest = r.Rest[i+1:]
			return int64(n)
		}
	}
	*r = Reader{Failed: true}
	return 0
}

// Count reads a number of things that each take at least a byte.
func (r *Reader) Count() int {
	n := r.Number()
	if n < 0 || n > int64(len(r.Rest)) {
		*r = Reader{Failed: true}
		return 0
	}
	return int(n)
}

// Text reads what AppendText wrote.
func (r *Reader) Text() string {
	n := r.Count()
	text := r.Rest[:n]
	r.Rest = r.Rest[n:]
	return text
}

// Texts reads what AppendTexts wrote.
func (r *Reader) Texts() []string {
	var texts []string
	for range r.Count() {
		texts = append(texts, r.Text())
	}
	return texts
}

// SkipTexts steps over what AppendTexts wrote.
func (r *Reader) SkipTexts() {
	for range r.Count() {
		r.Text()
	}
}

// Time reads a number as seconds since 1970.
func (r *Reader) Time() time.Time { return time.Unix(r.Number(), 0).UTC() }
