// Package qr draws QR codes.
package qr

import (
	"bytes"
	"cmp"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"strings"

	goqr "github.com/piglig/go-qr"
)

// border is the quiet zone that the standard asks for, in modules.
const border = 4

// The sides of an image, in pixels.
const (
	// PrintSize makes a code of 20 cm at 300 dpi.
	PrintSize = 2400
	MaxSize   = 4096
)

// A Code is a QR code with its quiet zone.
type Code struct {
	symbol *goqr.QrCode
	side   int // of its images, in pixels; 0 for the default
}

// New encodes text.
func New(text string) (Code, error) {
	symbol, err := goqr.EncodeText(text, goqr.Low) // It raises the level where that is free.
	return Code{symbol: symbol}, err
}

// Fits reports whether New takes a URL, without the work of encoding it.
func Fits(url string) bool {
	const mostBytes = 2953 // in the largest code, at the lowest level of error correction
	return len(url) <= mostBytes
}

func (c Code) size() int { return c.symbol.Size() + 2*border }

func (c Code) dark(x, y int) bool { return c.symbol.Module(x-border, y-border) }

// MinSize returns the smallest side of an image, at which a module is one pixel.
func (c Code) MinSize() int { return c.size() }

// Sized returns the code with images whose side is from MinSize to MaxSize pixels.
func (c Code) Sized(side int) Code { return Code{c.symbol, side} }

// PNG returns a two-colour image, by default with 16 pixels to a module. Modules are
// whole pixels, so that their edges stay sharp, and what is left over widens the quiet zone.
func (c Code) PNG() ([]byte, error) {
	side := cmp.Or(c.side, 16*c.size())
	scale := side / c.size()
	margin := side % c.size() / 2
	picture := image.NewPaletted(image.Rect(0, 0, side, side), color.Palette{color.White, color.Black})
	line := make([]byte, side)
	for y := range c.size() {
		clear(line)
		for x := range c.size() * scale {
			if c.dark(x/scale, y) {
				line[margin+x] = 1
			}
		}
		for i := range scale {
			copy(picture.Pix[picture.PixOffset(0, margin+y*scale+i):], line)
		}
	}
	var file bytes.Buffer
	err := png.Encode(&file, picture)
	return file.Bytes(), err
}

// SVG returns a scalable image.
func (c Code) SVG() ([]byte, error) {
	const scale = 10 // The library takes its border in pixels.
	svg, err := c.symbol.ToSVGBytes(goqr.NewQrCodeImgConfig(scale, scale*border, goqr.WithOptimalSVG()))
	if c.side > 0 {
		svg = bytes.Replace(svg, []byte("<svg "), fmt.Appendf(nil, `<svg width="%d" height="%[1]d" `, c.side), 1)
	}
	return svg, err
}

// Text draws the code with two rows to a line, and light modules as blocks. It
// sets its own colours for a terminal, whose theme could invert it.
func (c Code) Text(terminal bool) string {
	var text strings.Builder
	for y := 0; y < c.size(); y += 2 {
		var line []rune
		for x := range c.size() {
			shape := 0
			for half := range 2 {
				if !c.dark(x, y+half) {
					shape |= 1 << half
				}
			}
			line = append(line, []rune(" ▀▄█")[shape])
		}
		if terminal {
			fmt.Fprintf(&text, "\x1b[97;40m%s\x1b[0m\n", string(line))
		} else {
			fmt.Fprintln(&text, string(line))
		}
	}
	return text.String()
}
