package qr

import (
	"bytes"
	"image"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/makiuchi-d/gozxing"
	"github.com/makiuchi-d/gozxing/qrcode"

	"shorten/internal/testbed"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestEveryFormDecodes(t *testing.T) {
	const text = "https://s.example.com/k%C3%A4the"
	code := must(New(text))
	for name, draw := range map[string]func(*testing.T) image.Image{
		"PNG": func(*testing.T) image.Image { return must(png.Decode(bytes.NewReader(must(code.PNG())))) },
		"PNG of a size": func(t *testing.T) image.Image {
			picture := must(png.Decode(bytes.NewReader(must(code.Sized(301).PNG()))))
			if diff := cmp.Diff(image.Rect(0, 0, 301, 301), picture.Bounds()); diff != "" {
				t.Error(diff)
			}
			return picture
		},
		"SVG": func(t *testing.T) image.Image {
			path := filepath.Join(t.TempDir(), "code.svg")
			must(0, os.WriteFile(path, must(code.SVG()), 0o600))
			return must(png.Decode(bytes.NewReader(must(exec.Command(testbed.Need(t, "rsvg-convert"), path).Output()))))
		},
		"text": func(*testing.T) image.Image {
			const scale = 4
			lines := strings.Split(code.Text(false), "\n")
			picture := image.NewGray(image.Rect(0, 0, scale*code.size(), scale*code.size()))
			for i := range picture.Pix {
				x, y := i%picture.Stride/scale, i/picture.Stride/scale
				if strings.ContainsRune([]string{"▀█", "▄█"}[y%2], []rune(lines[y/2])[x]) {
					picture.Pix[i] = 0xff
				}
			}
			return picture
		},
	} {
		t.Run(name, func(t *testing.T) {
			result := must(qrcode.NewQRCodeReader().Decode(must(gozxing.NewBinaryBitmapFromImage(draw(t))), nil))
			if diff := cmp.Diff(text, result.GetText()); diff != "" {
				t.Error(diff)
			}
		})
	}
}
