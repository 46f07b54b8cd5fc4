// Package download fetches large files over bad networks. A file appears under
// its name only when it is whole and matches its hash; until then its bytes wait
// beside it, and the next attempt or the next run goes on from there.
package download

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/oa/oa/internal/atomicfile"
)

// A File is one thing to fetch.
type File struct {
	URL  string
	Path string
	// Size is in bytes; 0 when it is unknown.
	Size int64
	// Digest is a SHA-256 or a git blob's SHA-1, in hex; "" when none is published.
	Digest string
}

// Fetch downloads f unless it is there already. Callers that may fetch the same path at once hold a Lock.
func (c Client) Fetch(ctx context.Context, f File, progress *Progress) error {
	if info, err := os.Stat(f.Path); err == nil && (f.Size == 0 || info.Size() == f.Size) && Verify(f.Path, f.Digest) == nil {
		progress.finishFile(info.Size())
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(f.Path), 0o755); err != nil {
		return DiskError(err, f.Path)
	}
	f.removeStaleParts()
	resumed := sizeOf(f.part()) > 0
	err := c.fill(ctx, f, progress)
	if _, damaged := errors.AsType[*HashError](err); damaged && resumed {
		// The fault may lie in what an earlier run left, as after a power cut.
		err = c.fill(ctx, f, progress)
	}
	if err != nil {
		return DiskError(err, f.Path)
	}
	progress.finishFile(sizeOf(f.part()))
	if err := os.Rename(f.part(), f.Path); err != nil {
		return err
	}
	return atomicfile.SyncDir(filepath.Dir(f.Path))
}

// Remaining is the number of bytes that Fetch still has to get.
func (f File) Remaining() int64 {
	if sizeOf(f.Path) == f.Size {
		return 0
	}
	return max(0, f.Size-sizeOf(f.part()))
}

// part names the version too, so bytes of a file that has since changed are never resumed.
func (f File) part() string {
	version := cmp.Or(f.Digest, strconv.FormatInt(f.Size, 10))
	return f.Path + ".part-" + version[:min(len(version), 16)]
}

func (f File) removeStaleParts() {
	dir := filepath.Dir(f.Path)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if path := filepath.Join(dir, entry.Name()); strings.HasPrefix(path, filepath.Clean(f.Path)+".part-") && path != filepath.Clean(f.part()) {
			_ = os.Remove(path)
		}
	}
}

// fill completes the partial file and checks it. Only attempts that get no further count against the limit.
func (c Client) fill(ctx context.Context, f File, progress *Progress) error {
	furthest := sizeOf(f.part())
	for failures := 0; ; {
		err := c.extend(ctx, f, progress)
		if err == nil {
			break
		}
		if size := sizeOf(f.part()); size > furthest {
			furthest, failures = size, 0
		}
		failures++
		if err := c.pause(ctx, err, failures, transferAttempts); err != nil {
			return fmt.Errorf("download %s: %w", filepath.Base(f.Path), err)
		}
	}
	err := Verify(f.part(), f.Digest)
	if mismatch, ok := errors.AsType[*HashError](err); ok {
		mismatch.Name = filepath.Base(f.Path)
		_ = os.Remove(f.part())
		return fmt.Errorf("%w; it was discarded, so try again, or check the mirror or proxy", mismatch)
	}
	return err
}

// extend makes one request for the rest of the file.
func (c Client) extend(ctx context.Context, f File, progress *Progress) (err error) {
	out, err := os.OpenFile(f.part(), os.O_CREATE|os.O_WRONLY, 0o644)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, out.Sync(), out.Close()) }()
	offset := sizeOf(f.part())
	if f.Size > 0 && offset == f.Size {
		return nil
	}
	if f.Size > 0 && offset > f.Size {
		offset = 0
	}
	resp, err := c.send(ctx, http.MethodGet, f.URL, offset)
	if status, ok := errors.AsType[*StatusError](err); ok && status.Code == http.StatusRequestedRangeNotSatisfiable {
		return errors.Join(errBadRange, out.Truncate(0))
	} else if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusPartialContent {
		offset = 0
	} else if !strings.HasPrefix(resp.Header.Get("Content-Range"), fmt.Sprintf("bytes %d-", offset)) {
		return errors.Join(errBadRange, out.Truncate(0))
	}
	if err := out.Truncate(offset); err != nil {
		return err
	}
	body := io.Reader(resp.Body)
	if f.Size > 0 {
		body = io.LimitReader(body, f.Size-offset+1)
	}
	n, err := io.CopyBuffer(&meter{io.NewOffsetWriter(out, offset), offset, progress}, body, make([]byte, 256<<10))
	switch {
	case err != nil || f.Size == 0 || offset+n == f.Size:
		return err
	case offset+n > f.Size:
		return errors.Join(errTooLong, out.Truncate(0))
	}
	return io.ErrUnexpectedEOF
}

var (
	errBadRange = errors.New("the server would not resume where the file ends")
	errTooLong  = errors.New("the server sent more than the size it named")
)

// A meter reports how far into its file a download has written.
type meter struct {
	to       io.Writer
	at       int64
	progress *Progress
}

func (m *meter) Write(data []byte) (int, error) {
	n, err := m.to.Write(data)
	m.at += int64(n)
	m.progress.advance(m.at, int64(n), time.Now())
	return n, err
}

func sizeOf(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}
