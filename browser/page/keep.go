package page

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"mime"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/chromedp/cdproto/network"

	"github.com/oa/oa/browser/page/outline"
)

func attachmentName(headers network.Headers) string {
	for name, header := range headers {
		if text, ok := header.(string); ok && strings.EqualFold(name, "Content-Disposition") {
			_, params, _ := mime.ParseMediaType(text)
			return params["filename"]
		}
	}
	return ""
}

// plainName makes a server's name for a file one that stays in its folder, is not hidden, and is allowed on every system.
func plainName(name string) string {
	name = strings.Trim(strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) || strings.ContainsRune(`<>:"|?*`, r) {
			return '_'
		}
		return r
	}, name[strings.LastIndexAny(name, `/\`)+1:]), ". ")
	extension := outline.Clip(filepath.Ext(name), 20)
	name = outline.Clip(strings.TrimSuffix(name, filepath.Ext(name)), 150) + extension
	if name != "" && !filepath.IsLocal(name) {
		name = "_" + name
	}
	return cmp.Or(name, "download")
}

// keep moves a staged file into the folder under a name that is free, and returns its path.
func keep(staged, folder, name string) (string, error) {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return "", err
	}
	from, err := os.Open(staged)
	if err != nil {
		return "", err
	}
	defer from.Close()
	extension := filepath.Ext(name)
	for n := 1; ; n++ {
		path := filepath.Join(folder, name)
		if n > 1 {
			path = filepath.Join(folder, fmt.Sprintf("%s (%d)%s", strings.TrimSuffix(name, extension), n, extension))
		}
		to, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
		if errors.Is(err, fs.ErrExist) {
			continue
		} else if err != nil {
			return "", err
		}
		_, err = io.Copy(to, from)
		if err = errors.Join(err, to.Close()); err != nil {
			os.Remove(path)
			return "", err
		}
		from.Close()
		os.Remove(staged)
		return path, nil
	}
}
