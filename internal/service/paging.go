package service

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"strings"

	"shorten/internal/api"
	"shorten/store"
)

var errBadCursor = store.Invalid("cursor", "the cursor is not one that this list gave out")

func pageSize(limit int) (int, error) {
	if limit < 0 || limit > api.MaxLimit {
		return 0, store.Invalid("limit", "limit must be a number from 1 to %d", api.MaxLimit)
	}
	return cmp.Or(limit, api.DefaultLimit), nil
}

func writeCursor(value any) string {
	text, _ := json.Marshal(value) // Cursors hold only numbers and strings.
	return base64.RawURLEncoding.EncodeToString(text)
}

// readCursor decodes what writeCursor wrote, and reports whether it is valid. It refuses
// NUL, which PostgreSQL's text cannot hold.
func readCursor(cursor string, value any) bool {
	text, err := base64.RawURLEncoding.DecodeString(cursor)
	return err == nil && api.DecodeJSON(text, value) == nil && !strings.Contains(string(text), `\u0000`)
}
