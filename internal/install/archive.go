package install

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/oa/oa/internal/download"
	"github.com/oa/oa/internal/netenv"
)

// An Archive is a release by a program's makers.
type Archive struct {
	// BaseURL is the folder that holds the other names.
	BaseURL string
	// Files are unpacked over each other in order. Each ends in .tgz, .tar.gz, .tar.zst or .zip.
	Files []string
	// Sums is the makers' list of SHA-256 hashes, as sha256sum writes it.
	Sums string
}

func (in Installer) archive(p Program) method {
	web := download.Client{HTTP: netenv.Client(in.Getenv)}
	base := strings.TrimRight(p.Archive.BaseURL, "/") + "/"
	// Outside the attempt's folder, so that a later attempt resumes them.
	downloads := filepath.Join(home(in.Cache, p.Name), "downloads")
	var files []download.File
	var total int64
	plan := func(ctx context.Context) (int64, error) {
		_, sums, err := web.Get(ctx, base+p.Archive.Sums)
		if err != nil {
			return 0, fmt.Errorf("get %s: %w", p.Archive.Sums, err)
		}
		for _, name := range p.Archive.Files {
			f := download.File{URL: base + name, Path: filepath.Join(downloads, name), Digest: publishedHash(string(sums), name)}
			if f.Digest == "" {
				return 0, fmt.Errorf("%s gives no hash for %s, so it cannot be checked", p.Archive.Sums, name)
			}
			header, err := web.Head(ctx, f.URL)
			if err != nil {
				return 0, fmt.Errorf("find %s: %w", name, err)
			}
			f.Size, _ = strconv.ParseInt(header.Get("Content-Length"), 10, 64)
			files, total = append(files, f), total+f.Size
		}
		return total, nil
	}
	into := func(ctx context.Context, dir string) error {
		progress := download.NewProgress(in.Out, in.Terminal, p.Name, total)
		defer progress.Close()
		for _, f := range files {
			if err := web.Fetch(ctx, f, progress); err != nil {
				return err
			}
			if err := extract(ctx, f.Path, dir); err != nil {
				return fmt.Errorf("unpack %s: %w", filepath.Base(f.Path), err)
			}
		}
		return os.RemoveAll(downloads)
	}
	return method{how: "from its makers' release archive", plan: plan, into: into}
}

func publishedHash(sums, name string) string {
	for line := range strings.Lines(sums) {
		fields := strings.Fields(line)
		if len(fields) == 2 && len(fields[0]) == 2*sha256.Size && download.IsDigest(fields[0]) && path.Base(strings.TrimPrefix(fields[1], "*")) == name {
			return fields[0]
		}
	}
	return ""
}
