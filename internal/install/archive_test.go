//go:build unix

package install

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/klauspost/compress/zstd"
)

// pack makes an archive of executables; an entry "name>target" is a symbolic link.
func pack(t *testing.T, archive string, entries ...string) []byte {
	t.Helper()
	var out bytes.Buffer
	var err error
	if strings.HasSuffix(archive, ".zip") {
		w := zip.NewWriter(&out)
		err = errors.Join(w.AddFS(fstest.MapFS{entries[0]: {Mode: 0o755}}), w.Close())
	} else {
		var stream io.WriteCloser = gzip.NewWriter(&out)
		if strings.HasSuffix(archive, ".zst") {
			stream, _ = zstd.NewWriter(&out)
		}
		w := tar.NewWriter(stream)
		for _, entry := range entries {
			header := &tar.Header{Name: entry, Mode: 0o755}
			if name, target, ok := strings.Cut(entry, ">"); ok {
				header = &tar.Header{Name: name, Linkname: target, Typeflag: tar.TypeSymlink}
			}
			err = errors.Join(err, w.WriteHeader(header))
		}
		err = errors.Join(err, w.Close(), stream.Close())
	}
	if err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func release(t *testing.T, name string, served []byte, sums string) Program {
	server := httptest.NewServer(http.FileServerFS(fstest.MapFS{name: {Data: served}, "sums.txt": {Data: []byte(sums)}}))
	t.Cleanup(server.Close)
	p := ripgrep
	p.Archive = &Archive{BaseURL: server.URL, Files: []string{name}, Sums: "sums.txt"}
	return p
}

func TestArchivesInstall(t *testing.T) {
	for _, name := range []string{"rg.tgz", "rg.tar.zst", "rg.zip"} {
		b, data := newBench(t), pack(t, name, "v1/bin/rg", "./", "v1/lib/a.so>a.so.1")
		path, err := b.Ensure(t.Context(), release(t, name, data, fmt.Sprintf("%x  ./%s\n", sha256.Sum256(data), name)))
		if err != nil || !strings.HasSuffix(path, "v1/bin/rg") || !strings.Contains(b.questions[0], fmt.Sprintf("(%d B", len(data))) {
			t.Errorf("%s: Ensure = %q, %v after %q", name, path, err, b.questions)
		}
	}
}

func TestAnUncheckedArchiveIsNotInstalled(t *testing.T) {
	for want, sums := range map[string]string{"does not match": fmt.Sprintf("%x  rg.tgz\n", sha256.Sum256(nil)), "gives no hash": ""} {
		b := newBench(t)
		_, err := b.Ensure(t.Context(), release(t, "rg.tgz", pack(t, "rg.tgz", "rg"), sums))
		if _, installed := Cached(b.Cache, "ripgrep"); err == nil || !strings.Contains(err.Error(), want) || installed {
			t.Errorf("Ensure = %v, want %q", err, want)
		}
	}
}

func TestExtractStaysInside(t *testing.T) {
	for _, entries := range [][]string{{"../out"}, {"up>..", "up/out"}, {"a>.", "a/up>..", "up/out"}} {
		dir := t.TempDir()
		archive := filepath.Join(dir, "a.tgz")
		if err := os.WriteFile(archive, pack(t, archive, entries...), 0o644); err != nil {
			t.Fatal(err)
		}
		err := extract(t.Context(), archive, filepath.Join(dir, "root"))
		if _, absent := os.Stat(filepath.Join(dir, "out")); err == nil || absent == nil {
			t.Errorf("%q: extract = %v; outside: %v", entries, err, absent)
		}
	}
}
