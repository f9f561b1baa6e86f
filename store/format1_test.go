package store

import (
	"testing"

	"shorten/store/internal/record"
)

// FuzzConvertDocuments gives its text a right checksum. A migration must refuse it, or store records that verify.
func FuzzConvertDocuments(f *testing.F) {
	f.Add(uint8(0), `{"last_id":2,"keys":[{"id":2,"name":"phone","role":"create","hash":"ab"}]}`)
	f.Add(uint8(1), `[{"hash":"ab","ticket":true,"key":2,"expires":"2027-01-02T00:00:00Z"}]`)
	f.Add(uint8(2), `{"domains":[{"id":0,"host":"s.example.com"}]}`)
	f.Add(uint8(3), `{"https://acme.example/dir s.example.com":"YQ=="}`)
	f.Fuzz(func(t *testing.T, which uint8, text string) {
		name := DocumentNames()[int(which)%len(DocumentNames())]
		records, err := ConvertDocuments(map[string][]byte{name: record.AppendChecksum([]byte(text), 0, 0)})
		if err != nil {
			return
		}
		for i, r := range records {
			must(0, r.Verify())
			equal(t, true, i == 0 || records[i-1].Key < r.Key)
		}
	})
}
