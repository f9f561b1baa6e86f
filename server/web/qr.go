package web

import (
	"strconv"

	"shorten/internal/api"
	"shorten/internal/qr"
	"shorten/server"
)

// A qrCode is the addresses of the images for one code or alias.
type qrCode struct {
	Code            string
	PNG, Print, SVG string
}

// qrCodes leaves out the codes whose short URL is too long for a QR code.
func (c *call) qrCodes(link api.Link) (codes []qrCode) {
	for _, code := range append([]string{link.Code}, link.Aliases...) {
		if !qr.Fits(link.ShortURLOf(code)) {
			continue
		}
		query := with(c.naming(link), "code", code)
		codes = append(codes, qrCode{
			Code: code, PNG: c.address("/-/qr.png", query), SVG: c.address("/-/qr.svg", query),
			Print: c.address("/-/qr.png", with(query, "size", strconv.Itoa(qr.PrintSize))),
		})
	}
	return codes
}

func (c *call) qrCode() error {
	link, err := c.srv.Link(c.r.Context(), c.who, c.ref())
	if err != nil {
		return err
	}
	return server.SendQR(c.w, c.r, link.ShortURLOf(c.ref().Code))
}
