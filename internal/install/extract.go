package install

import (
	"archive/tar"
	"archive/zip"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/zstd"
)

// extract unpacks an archive into dir. It writes through an os.Root, so no name or chain of links leads outside.
func extract(ctx context.Context, archive, dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	if strings.HasSuffix(archive, ".zip") {
		return unzip(ctx, archive, root)
	}
	f, err := os.Open(archive)
	if err != nil {
		return err
	}
	defer f.Close()
	if strings.HasSuffix(archive, ".zst") {
		stream, err := zstd.NewReader(f)
		if err != nil {
			return err
		}
		defer stream.Close()
		return untar(ctx, stream, root)
	}
	stream, err := gzip.NewReader(f)
	if err != nil {
		return err
	}
	return untar(ctx, stream, root)
}

func untar(ctx context.Context, stream io.Reader, root *os.Root) error {
	entries := tar.NewReader(stream)
	for ctx.Err() == nil {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		switch mode := header.FileInfo().Mode(); header.Typeflag {
		case tar.TypeLink:
			err = cmp.Or(prepare(root, header.Name), root.Link(header.Linkname, header.Name))
		case tar.TypeSymlink:
			err = create(root, header.Name, mode, strings.NewReader(header.Linkname))
		case tar.TypeReg, tar.TypeDir:
			err = create(root, header.Name, mode, entries)
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

func unzip(ctx context.Context, archive string, root *os.Root) error {
	entries, err := zip.OpenReader(archive)
	if err != nil {
		return err
	}
	defer entries.Close()
	for _, entry := range entries.File {
		content, err := entry.Open()
		if err != nil {
			return err
		}
		if err := cmp.Or(create(root, entry.Name, entry.Mode(), content), content.Close(), ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

// create makes a folder, a file or a symbolic link, whose content is its target.
func create(root *os.Root, name string, mode fs.FileMode, content io.Reader) error {
	if mode.IsDir() {
		return root.MkdirAll(filepath.Clean(name), 0o755)
	}
	if err := prepare(root, name); err != nil {
		return err
	}
	if mode&fs.ModeSymlink != 0 {
		target, err := io.ReadAll(io.LimitReader(content, 4096))
		if err != nil {
			return err
		}
		if filepath.IsAbs(string(target)) || !filepath.IsLocal(filepath.Join(filepath.Dir(name), string(target))) {
			return fmt.Errorf("the link %s leads outside the archive", name)
		}
		return root.Symlink(string(target), name)
	}
	// Of the archive's mode only the execute bits are kept: no set-user-id, nothing world-writable.
	out, err := root.OpenFile(name, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o644|mode&0o111)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, content)
	return cmp.Or(err, out.Sync(), out.Close())
}

// prepare makes room for a new entry, which may replace one from an earlier archive.
func prepare(root *os.Root, name string) error {
	if !filepath.IsLocal(name) {
		return fmt.Errorf("the name %s leads outside the archive", name)
	}
	_ = root.Remove(name)
	return root.MkdirAll(filepath.Dir(name), 0o755)
}
