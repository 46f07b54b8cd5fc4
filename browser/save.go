package browser

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/agent/toolbox/place"
	"github.com/oa/oa/browser/page"
	"github.com/oa/oa/internal/picture"
	"github.com/oa/oa/models/chat"
)

// shownSide bounds a picture for the model. A long page would otherwise fill its window.
const shownSide = 2000

func (c *call) screenshot(ctx context.Context, d *page.Driver) (page.Result, error) {
	meansAll := func(text string) bool {
		return slices.Contains([]string{"full", "fullpage", "whole", "wholepage", "all", "true"}, squash(text))
	}
	target, whole := c.Target, meansAll(c.Text)
	if meansAll(target) {
		target, whole = "", true
	}
	result, err := d.Screenshot(ctx, c.options(), target, whole)
	if err != nil {
		return result, err
	}
	if c.env.Sees {
		shown := result.Data
		if img, info, err := picture.Decode(shown); err == nil && max(info.Width, info.Height) > shownSide {
			if shown, err = picture.PNG(picture.Fit(img, shownSide)); err != nil {
				return result, err
			}
		}
		c.result.Images = []chat.Image{{MIME: "image/png", Data: shown}}
	}
	if c.name == "" {
		return result, nil
	}
	return result, c.save(c.name, bytes.NewReader(result.Data))
}

func (c *call) pdf(ctx context.Context, d *page.Driver) (page.Result, error) {
	result, err := d.PDF(ctx, c.options())
	if err != nil {
		return result, err
	}
	return result, c.save(c.name, bytes.NewReader(result.Data))
}

// download has the file put aside first, since the gate has to see the name that the site gives it.
func (c *call) download(ctx context.Context, d *page.Driver, address string) (page.Result, error) {
	aside, err := os.MkdirTemp(c.scratch, "")
	if err != nil {
		return page.Result{}, err
	}
	defer os.RemoveAll(aside)
	result, err := d.Download(ctx, c.options(), page.Transfer{Target: c.Target, URL: address, Folder: aside})
	if err != nil || result.File == "" {
		return result, err
	}
	lines := slices.DeleteFunc(strings.Split(result.Text, "\n"), func(line string) bool { return strings.Contains(line, aside) })
	result.Text = strings.Join(lines, "\n")
	name := cmp.Or(c.name, freeName(c.folder, filepath.Base(result.File)))
	if c.name == "" {
		if err := c.permit(ctx, tool.Access{Writes: []string{filepath.Join(c.folder, name)}}); err != nil {
			return result, err
		}
	}
	file, err := os.Open(result.File)
	if err != nil {
		return result, err
	}
	defer file.Close()
	return result, c.save(name, file)
}

// save replaces no file and follows no link.
func (c *call) save(name string, content io.Reader) error {
	path := filepath.Join(c.folder, name)
	folder, _, err := place.MakeDir(c.env, c.folder)
	if err != nil {
		return fmt.Errorf("cannot save %s: %w; give another path", c.env.Display(path), err)
	}
	defer folder.Close()
	file, err := folder.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return fmt.Errorf("cannot save %s: %w; give another path", c.env.Display(path), err)
	}
	size, err := io.Copy(file, content)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(fmt.Errorf("cannot save %s: %w", c.env.Display(path), err), folder.Remove(name))
	}
	c.data.File, c.result.Changed = path, []string{path}
	c.note("Saved %s (%s).", c.env.Display(path), humanize.Bytes(uint64(size)))
	return nil
}

// freeName numbers a name that is taken.
func freeName(folder, name string) string {
	ending := filepath.Ext(name)
	free := name
	for n := 2; exists(filepath.Join(folder, free)); n++ {
		free = fmt.Sprintf("%s-%d%s", strings.TrimSuffix(name, ending), n, ending)
	}
	return free
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
