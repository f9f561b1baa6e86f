package web

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"embed"
	"fmt"
	"net/http"
	"path"
	"regexp"
	"sync"
	"time"
)

//go:embed static
var staticFiles embed.FS

// An asset is a static file.
type asset struct {
	mediaType, hash string
	plain           []byte
	zipped          func() []byte
}

func loadAssets() map[string]asset {
	// The table behind mime.TypeByExtension differs from machine to machine.
	mediaTypes := map[string]string{
		".css": "text/css; charset=utf-8", ".js": "text/javascript; charset=utf-8",
		".png": "image/png", ".svg": "image/svg+xml", ".webmanifest": "application/manifest+json",
	}
	assets := map[string]asset{}
	entries, _ := staticFiles.ReadDir("static") // What is embedded can be read.
	for _, entry := range entries {
		plain, _ := staticFiles.ReadFile("static/" + entry.Name())
		assets[entry.Name()] = asset{
			mediaType: mediaTypes[path.Ext(entry.Name())], hash: fmt.Sprintf("%.6x", sha256.Sum256(plain)),
			plain: plain, zipped: sync.OnceValue(func() []byte { return compress(plain) }),
		}
	}
	return assets
}

func compress(plain []byte) []byte {
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	_, _ = zipper.Write(plain) // A buffer does not fail.
	_ = zipper.Close()
	return zipped.Bytes()
}

var takesGzip = regexp.MustCompile(`\bgzip\s*($|,|;\s*q=(1|0\.0*[1-9]))`)

func (p *Pages) sendAsset(w http.ResponseWriter, r *http.Request, name string) {
	a, ok := p.assets()[name]
	if !ok {
		p.Problem(w, r, p.srv.Problem(errNoSuchPage))
		return
	}
	header, body := w.Header(), a.plain
	header.Set("Content-Type", a.mediaType)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Vary", "Accept-Encoding")
	header.Set("ETag", `W/"`+a.hash+`"`)
	header.Set("Cache-Control", "no-cache")
	if r.URL.Query().Get("v") == a.hash {
		header.Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	if a.mediaType != "image/png" && takesGzip.MatchString(r.Header.Get("Accept-Encoding")) {
		header.Set("Content-Encoding", "gzip")
		body = a.zipped()
	}
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(body))
}
