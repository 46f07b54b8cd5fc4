package undo

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// A kind is stored by number, so new ones go at the end.
type kind uint8

const (
	absent kind = iota
	file
	link
	folder
	// The kinds from here on are opaque: the path exists, and there is no copy of it.
	ignored
	tooLarge
	unreadable
	special
	movedIn
)

func (k kind) opaque() bool { return k >= ignored }

func (k kind) reason() string {
	return [...]string{"ignored", "too large", "unreadable", "not a regular file", "moved in from a place that is not tracked"}[k-ignored]
}

// A stamp is what lstat says of a path. While it stays the same, so does the content.
type stamp struct {
	Size, Modified, Changed int64
	Device, Inode, Links    uint64
}

type identity struct{ device, inode uint64 }

func (s stamp) identity() identity { return identity{s.Device, s.Inode} }

// A state is what is at a path. The zero value is nothing.
type state struct {
	Kind kind
	Mode fs.FileMode
	// Content is a file's SHA-256, or a link's target.
	Content string
	Stamp   stamp
	// Racy is set when a write in the same tick of the clock could have left the stamp as it is.
	Racy bool
	// Peer is another hard link to the same file.
	Peer string
}

func (s state) same(other state) bool {
	if s.Kind.opaque() || other.Kind.opaque() {
		return s.Kind != absent && other.Kind != absent && s.Stamp == other.Stamp
	}
	return s.Kind == other.Kind && s.Mode == other.Mode && s.Content == other.Content
}

// A change is one path before and after.
type change struct {
	Path          string
	Before, After state
	// Contested is set when someone else may have had a hand in it.
	Contested bool
}

func (c change) isIgnored() bool { return c.Before.Kind == ignored || c.After.Kind == ignored }

func (c change) isFile() bool {
	return c.Before.Kind != absent && c.Before.Kind != folder || c.After.Kind != absent && c.After.Kind != folder
}

func isGone(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

func isMissing(path string) bool {
	_, err := os.Lstat(path)
	return isGone(err)
}

// lstat treats what lies beyond a symbolic link as missing.
func lstat(path string) (fs.FileInfo, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return nil, err
	}
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if parent, err := os.Lstat(dir); err == nil && parent.Mode()&fs.ModeSymlink != 0 {
			return nil, fs.ErrNotExist
		}
	}
	return info, nil
}

// observe returns the state of path and saves its content. It fails only when the pack does.
func (p *project) observe(path string) (state, error) {
	info, err := lstat(path)
	if isGone(err) {
		return state{}, nil
	} else if err != nil {
		return state{Kind: unreadable}, nil
	}
	return p.capture(path, info, new(bytes.Buffer))
}

// capture is observe for a path that has just been listed.
func (p *project) capture(path string, info fs.FileInfo, buffer *bytes.Buffer) (state, error) {
	s := state{Stamp: stampOf(info)}
	s.Racy = isRacy(s.Stamp)
	mode := info.Mode() & (fs.ModePerm | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky)
	var err error
	switch {
	case info.IsDir():
		s.Kind, s.Mode = folder, mode
	case info.Mode()&fs.ModeSymlink != 0:
		s.Kind = link
		s.Content, err = os.Readlink(path)
	case !info.Mode().IsRegular():
		s.Kind = special
	case info.Size() > p.limits.fileBytes:
		s.Kind = tooLarge
	default:
		if err = readFile(path, p.limits.fileBytes+1, buffer); err != nil {
			break
		}
		if int64(buffer.Len()) > p.limits.fileBytes {
			return state{Kind: tooLarge, Stamp: s.Stamp}, nil
		}
		s.Kind, s.Mode, s.Content = file, mode, hashOf(buffer.Bytes())
		return s, p.pack.put(s.Content, buffer.Bytes())
	}
	if isGone(err) {
		return state{}, nil
	} else if err != nil {
		s.Kind = unreadable
	}
	return s, nil
}

func readFile(path string, limit int64, buffer *bytes.Buffer) error {
	f, err := os.OpenFile(path, os.O_RDONLY|plainOnly, 0)
	if err != nil {
		return err
	}
	defer f.Close()
	buffer.Reset()
	_, err = buffer.ReadFrom(io.LimitReader(f, limit))
	return err
}

func hashOf(content []byte) string {
	sum := sha256.Sum256(content)
	return string(sum[:])
}

// tick is more than the step of a kernel's coarse clock, which stamps files.
const tick = 50 * time.Millisecond

func isRacy(s stamp) bool {
	window := tick
	if s.Changed%int64(time.Second) == 0 {
		// FAT counts in steps of two seconds.
		window += 2 * time.Second
	}
	return time.Since(time.Unix(0, s.Changed)) < window
}
