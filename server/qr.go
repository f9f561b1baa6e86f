package server

import (
	"net/http"
	"strconv"
	"strings"

	"shorten/internal/qr"
	"shorten/internal/service"
	"shorten/store"
)

func (h *Handler) getQR(w http.ResponseWriter, r *http.Request, who service.Caller) error {
	if _, err := parameters(r, "domain", "size"); err != nil {
		return err
	}
	ref := refOf(r)
	link, err := h.Link(r.Context(), who, ref)
	if err != nil {
		return err
	}
	return SendQR(w, r, link.ShortURLOf(ref.Code))
}

// SendQR answers with the QR code of a short URL. The request's path ends in .png
// or .svg, and its query may have a size in pixels.
func SendQR(w http.ResponseWriter, r *http.Request, shortURL string) error {
	code, err := qr.New(shortURL)
	if err != nil {
		return store.Invalidf("the short URL is too long for a QR code")
	}
	if text := r.URL.Query().Get("size"); text != "" {
		size, err := strconv.Atoi(text)
		if err != nil || size < code.MinSize() || size > qr.MaxSize {
			return store.Invalid("size", "size must be a number of pixels from %d to %d for this QR code", code.MinSize(), qr.MaxSize)
		}
		code = code.Sized(size)
	}
	mediaType, draw := "image/png", code.PNG
	if strings.HasSuffix(r.URL.Path, ".svg") {
		mediaType, draw = "image/svg+xml", code.SVG
	}
	image, err := draw()
	if err == nil {
		setType(w, mediaType)
		_, _ = w.Write(image) // An error means that the client has left.
	}
	return err
}
