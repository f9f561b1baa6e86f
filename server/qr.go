package server

import (
	"net/http"
	"strings"

	"shorten/internal/qr"
	"shorten/internal/service"
	"shorten/store"
)

func (h *Handler) getQR(w http.ResponseWriter, r *http.Request, who service.Caller) error {
	if _, err := parameters(r, "domain"); err != nil {
		return err
	}
	link, err := h.Link(r.Context(), who, refOf(r))
	if err != nil {
		return err
	}
	return SendQR(w, link.ShortURL, strings.HasSuffix(r.URL.Path, ".svg"))
}

// SendQR answers with the QR code of a short URL, as PNG or SVG.
func SendQR(w http.ResponseWriter, shortURL string, svg bool) error {
	code, err := qr.New(shortURL)
	if err != nil {
		return store.Invalidf("the short URL is too long for a QR code")
	}
	mediaType, draw := "image/png", code.PNG
	if svg {
		mediaType, draw = "image/svg+xml", code.SVG
	}
	image, err := draw()
	if err == nil {
		setType(w, mediaType)
		_, _ = w.Write(image)
	}
	return err
}
