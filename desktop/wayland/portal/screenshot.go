//go:build linux

package portal

import (
	"context"
	"errors"
	"fmt"
	"image"
	"image/png"
	"net/url"
	"os"

	"github.com/godbus/dbus/v5"
)

// Screenshot returns all monitors in one picture, and leaves no file behind, however late the portal writes it.
func (c *Client) Screenshot(ctx context.Context) (image.Image, error) {
	if _, err := c.version(ctx, "Screenshot"); err != nil {
		return nil, err
	}
	return begin(func() (image.Image, error) {
		results, err := c.request("Screenshot.Screenshot", options{"interactive": dbus.MakeVariant(false)}, "")
		// A refusal that the portal has stored looks like a failure.
		if errors.Is(err, ErrRefused) || errors.Is(err, errFailed) {
			return nil, fmt.Errorf("%w a screenshot; allow it in the dialog, or if none appears, run `flatpak permission-set screenshot screenshot '' yes` or allow it in the privacy settings; failing that, %s", ErrRefused, install)
		}
		if err != nil {
			return nil, err
		}
		picture, err := takeFile(result[string](results, "uri"))
		if err != nil {
			return nil, fmt.Errorf("the portal's screenshot cannot be read (%w); %s", err, install)
		}
		return picture, nil
	}).wait(ctx, c.Patience, "a screenshot")
}

func takeFile(uri string) (image.Image, error) {
	location, err := url.Parse(uri)
	if err != nil || location.Scheme != "file" {
		return nil, fmt.Errorf("%q is no file", uri)
	}
	file, err := os.Open(location.Path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	defer os.Remove(location.Path)
	return png.Decode(file)
}
