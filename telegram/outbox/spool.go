package outbox

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/oa/oa/internal/atomicfile"
	"github.com/oa/oa/telegram/botapi"
)

// A spool is the folder in which files wait. They are copies, because a link would change with its original.
type spool string

// A spooled file's Copy is a random name. The Name that the chat shows is never a path.
type spooled struct {
	Kind botapi.FileKind `json:"kind"`
	Name string          `json:"name"`
	Size int64           `json:"size"`
	Copy string          `json:"copy"`
}

func (s spool) path(f *spooled) string { return filepath.Join(string(s), filepath.Base(f.Copy)) }

// add returns once the copy would survive a power cut.
func (s spool) add(file *File) (*spooled, error) {
	f := &spooled{Kind: file.Kind, Name: cmp.Or(file.Name, "file"), Size: int64(len(file.Data)), Copy: rand.Text()}
	var content io.Reader = bytes.NewReader(file.Data)
	if file.Path != "" {
		f.Name = cmp.Or(file.Name, filepath.Base(file.Path))
		// Opening a named pipe would block, so the kind of file is checked first.
		info, err := os.Stat(file.Path)
		if err != nil {
			return nil, fmt.Errorf("send %s: %w", f.Name, err)
		}
		if !info.Mode().IsRegular() {
			return nil, fmt.Errorf("%s is not a plain file; pack a folder into an archive to send it", f.Name)
		}
		original, err := os.Open(file.Path)
		if err != nil {
			return nil, fmt.Errorf("send %s: %w", f.Name, err)
		}
		defer original.Close()
		content, f.Size = original, info.Size()
	}
	if err := f.checkSize(); err != nil {
		return nil, err
	}
	err := s.write(f, content)
	if err == nil {
		// The original may have grown or shrunk meanwhile.
		err = f.checkSize()
	} else {
		err = fmt.Errorf("keep a copy of %s until it is sent: %w; check that the disk has room", f.Name, err)
	}
	if err != nil {
		s.remove(f)
		return nil, err
	}
	if f.Kind == botapi.Photo && f.Size > botapi.PhotoLimit {
		f.Kind = botapi.Document
	}
	return f, nil
}

func (f *spooled) checkSize() error {
	switch {
	case f.Size == 0:
		return fmt.Errorf("%s is empty, and Telegram takes no empty file", f.Name)
	case f.Size > botapi.UploadLimit:
		return fmt.Errorf("%w: %s has %s, and a bot may send %s; compress or split it",
			botapi.ErrFileTooBig, f.Name, humanize.IBytes(uint64(f.Size)), humanize.IBytes(botapi.UploadLimit))
	}
	return nil
}

func (s spool) write(f *spooled, content io.Reader) error {
	if err := os.MkdirAll(string(s), 0o700); err != nil {
		return err
	}
	to, err := os.OpenFile(s.path(f), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	f.Size, err = io.Copy(to, io.LimitReader(content, botapi.UploadLimit+1))
	return errors.Join(err, to.Sync(), to.Close(), atomicfile.SyncDir(string(s)))
}

// remove leaves a copy that it cannot delete to the next sweep.
func (s spool) remove(f *spooled) {
	if f != nil {
		_ = os.Remove(s.path(f))
	}
}

// sweep deletes the copies that a crash has left without a letter. A newer one may be on its way into the store.
func (s spool) sweep(wanted map[string]bool, madeBefore time.Time) {
	entries, _ := os.ReadDir(string(s))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && !wanted[entry.Name()] && info.ModTime().Before(madeBefore) {
			s.remove(&spooled{Copy: entry.Name()})
		}
	}
}
