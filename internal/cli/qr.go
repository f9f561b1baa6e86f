package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"shorten/internal/api"
	"shorten/internal/qr"
	"shorten/store"
)

func (a *app) qrCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "qr CODE",
		Short:   "Draw the QR code of a code or alias",
		Example: "  shorten qr docs\n  shorten qr flyer -o flyer.png --size 2400\n  shorten qr docs -o - --format svg | lp",
		Args:    takes(1, 1),
	}
	var image qrImage
	flags := cmd.Flags()
	flags.StringVarP(&image.path, "output", "o", "", "write a .png or .svg `file` instead, or with - to standard output")
	flags.StringVar(&image.format, "format", "", "the image's `format`: png or svg (default: by the file's name, and png for -)")
	flags.StringVar(&image.size, "size", "", "the image's side in `pixels`; 2400 suits print")
	ref := domainFlag(cmd)
	cmd.RunE = a.withClient(func(ctx context.Context, client *api.Client, args []string) error {
		if image != (qrImage{}) {
			return a.saveQR(ctx, client, ref(args[0]), image)
		}
		var link api.Link
		if err := client.Do(ctx, ref(args[0]).On(http.MethodGet, ""), &link); err != nil {
			return err
		}
		shortURL := link.ShortURLOf(args[0])
		code, err := qr.New(shortURL)
		if err != nil {
			return err
		}
		if !a.json {
			fmt.Fprint(a.stdout, code.Text(terminalWidth(a.stdout) > 0))
		}
		return a.result(link, shortURL)
	})
	return cmd
}

// A qrImage is what the flags say about the image to write.
type qrImage struct{ path, format, size string }

func (a *app) saveQR(ctx context.Context, client *api.Client, ref api.Ref, image qrImage) error {
	extension := strings.TrimPrefix(strings.ToLower(filepath.Ext(image.path)), ".")
	format := extension
	if image.path == "-" {
		format = "png"
	}
	format = cmp.Or(image.format, format)
	switch {
	case image.path == "":
		return store.Invalidf("--size and --format need --output")
	case format != "png" && format != "svg" && image.format != "":
		return store.Invalidf("--format must be png or svg")
	case format != "png" && format != "svg":
		return store.Invalidf("--output must end in .png or .svg")
	case (extension == "png" || extension == "svg") && extension != format:
		return store.Invalidf("--format is %s, but --output ends in .%s", format, extension)
	case image.path == "-" && format == "png" && terminalWidth(a.stdout) > 0:
		return store.Invalidf("a PNG would garble the terminal; send it to a file or a pipe")
	}
	request := ref.On(http.MethodGet, "/qr."+format)
	if image.size != "" {
		request.Query.Set("size", image.size)
	}
	if image.path == "-" {
		return a.download(ctx, client, request)
	}
	body, err := client.Open(ctx, request)
	if err != nil {
		return err
	}
	defer body.Close()
	data, err := io.ReadAll(body)
	if err != nil {
		return err
	}
	return os.WriteFile(image.path, data, 0o666)
}
