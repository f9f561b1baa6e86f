package web

import (
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"io"
	"io/fs"
	"mime/multipart"
	"net/url"
	"strings"

	"shorten/internal/once"
	"shorten/internal/service"
	"shorten/store"
)

// An upload is the import form, with its file in a temporary one.
type upload struct {
	values url.Values
	file   *io.SectionReader
	key    once.Key
}

// receive stores the form's file in scratch.
func (c *call) receive(scratch store.TempFile) (upload, error) {
	values, file, err := c.readParts()
	if err != nil {
		return upload{}, err
	}
	hash := sha256.New()
	size, err := io.Copy(io.MultiWriter(scratch, hash), file)
	if _, fromDisk := errors.AsType[*fs.PathError](err); fromDisk {
		return upload{}, store.DiskError(err)
	}
	if err != nil {
		return upload{}, formError(err)
	}
	key := once.NewKey(values.Get(once.Field), values.Encode(), string(hash.Sum(nil)))
	return upload{values, io.NewSectionReader(scratch, 0, size), key}, nil
}

// readParts reads up to the file, which comes last so that it need not be held in memory.
func (c *call) readParts() (url.Values, io.Reader, error) {
	parts, err := c.r.MultipartReader()
	if err != nil {
		return nil, nil, errMalformedForm
	}
	const mostFields, longestField = 8, 64 << 10
	values := url.Values{}
	for range mostFields {
		part, err := parts.NextPart()
		if err != nil {
			break
		}
		switch part.FormName() {
		case "file":
			return values, lastPart{part, parts}, nil
		case "kept_file": // The page of a dry run sends the file back in this field.
			return values, base64.NewDecoder(base64.RawURLEncoding, lastPart{part, parts}), nil
		}
		text, err := io.ReadAll(io.LimitReader(part, longestField+1))
		if err != nil || len(text) > longestField {
			break
		}
		values.Set(part.FormName(), strings.TrimSpace(string(text)))
	}
	return nil, nil, errMalformedForm
}

// A lastPart reads what must be the last part of a form. It fails if another field
// follows, since that field might have asked for a dry run.
type lastPart struct {
	part  io.Reader
	parts *multipart.Reader
}

func (l lastPart) Read(b []byte) (int, error) {
	n, err := l.part.Read(b)
	if err == io.EOF {
		_, err = l.parts.NextPart()
		if err == nil {
			err = errMalformedForm
		}
	}
	return n, err
}

func importOptions(values url.Values) (o service.ImportOptions, err error) {
	o.DryRun = values.Get("dry_run") != ""
	o.Update = values.Get("update") != ""
	o.DateOrder = values.Get("date_order")
	o.Encoding = values.Get("encoding")
	for line := range strings.Lines(values.Get("column")) {
		line = strings.TrimSpace(line)
		if line == "" {
			continue
		}
		if err := o.MapColumn(line); err != nil {
			return o, err
		}
	}
	return o, nil
}
