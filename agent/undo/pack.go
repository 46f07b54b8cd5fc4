package undo

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/oa/oa/internal/atomicfile"
)

// A pack holds one project's contents in one file that only grows, so that
// saving ten thousand files takes one sync.
//
// The file begins with the size that was live at the last collection. Each
// content follows its SHA-256, its length and a checksum of those two.
type pack struct {
	path string
	file *os.File
	live int64

	mu    sync.Mutex
	index map[string]extent
	// written is where pending will go.
	written  int64
	pending  []byte
	unsynced bool
}

type extent struct{ at, size int64 }

const (
	packSuffix = ".pack"
	packHeader = 8
	itemHeader = sha256.Size + 8
)

// A packError is a failure of the journal's own folder.
type packError struct{ error }

func (e packError) Unwrap() error { return e.error }

func asPackError(err error) error {
	if err == nil {
		return nil
	}
	return packError{err}
}

func openPack(path string) (*pack, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, packError{err}
	}
	f, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, packError{err}
	}
	p := &pack{path: path, file: f, index: map[string]extent{}, written: packHeader}
	if err := p.load(); err != nil {
		p.close()
		return nil, packError{err}
	}
	return p, nil
}

// load rebuilds the index and drops the torn end that a crash may have left.
func (p *pack) load() error {
	size, err := p.file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	if size < packHeader {
		return errors.Join(p.file.Truncate(packHeader), atomicfile.SyncDir(filepath.Dir(p.path)))
	}
	var header [itemHeader]byte
	if _, err := p.file.ReadAt(header[:packHeader], 0); err != nil {
		return err
	}
	p.live = int64(binary.BigEndian.Uint64(header[:]))
	for p.written+itemHeader <= size {
		if _, err := p.file.ReadAt(header[:], p.written); err != nil {
			return err
		}
		item := extent{p.written + itemHeader, int64(binary.BigEndian.Uint32(header[sha256.Size:]))}
		if item.at+item.size > size || crc32.ChecksumIEEE(header[:itemHeader-4]) != binary.BigEndian.Uint32(header[itemHeader-4:]) {
			break
		}
		p.index[string(header[:sha256.Size])], p.written = item, item.at+item.size
	}
	// The time tells the sweep that the project is in use.
	return errors.Join(p.file.Truncate(p.written), os.Chtimes(p.path, time.Time{}, time.Now()))
}

func (p *pack) close() { _ = p.file.Close() }

// put may be called from several goroutines at once.
func (p *pack) put(hash string, content []byte) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if _, ok := p.index[hash]; ok {
		return nil
	}
	start := len(p.pending)
	p.pending = binary.BigEndian.AppendUint32(append(p.pending, hash...), uint32(len(content)))
	p.pending = binary.BigEndian.AppendUint32(p.pending, crc32.ChecksumIEEE(p.pending[start:]))
	p.index[hash] = extent{p.written + int64(len(p.pending)), int64(len(content))}
	if p.pending = append(p.pending, content...); len(p.pending) < 1<<20 {
		return nil
	}
	return p.write()
}

func (p *pack) write() error {
	if len(p.pending) == 0 {
		return nil
	}
	_, err := p.file.WriteAt(p.pending, p.written)
	if err == nil {
		p.written, p.unsynced = p.written+int64(len(p.pending)), true
	} else {
		// The disk is probably full, so the part that was written is given back.
		_ = p.file.Truncate(p.written)
		for hash, item := range p.index {
			if item.at > p.written {
				delete(p.index, hash)
			}
		}
	}
	p.pending = p.pending[:0]
	return asPackError(err)
}

// flush makes the contents survive the death of the process.
func (p *pack) flush() error {
	err := p.write()
	p.pending = nil
	return err
}

// sync makes the contents survive a power cut.
func (p *pack) sync() error {
	if err := p.flush(); err != nil || !p.unsynced {
		return err
	}
	err := p.file.Sync()
	p.unsynced = err != nil
	return asPackError(err)
}

var errDamaged = errors.New("its saved copy is missing or damaged")

// get returns a content that has been flushed, checked against its hash.
func (p *pack) get(hash string) ([]byte, error) {
	item, ok := p.index[hash]
	if !ok {
		return nil, errDamaged
	}
	content := make([]byte, item.size)
	if _, err := p.file.ReadAt(content, item.at); err != nil && !errors.Is(err, io.EOF) {
		return nil, packError{err}
	}
	if hashOf(content) != hash {
		delete(p.index, hash)
		return nil, errDamaged
	}
	return content, nil
}

func (p *pack) setLive(size int64) error {
	p.live = size
	_, err := p.file.WriteAt(binary.BigEndian.AppendUint64(nil, uint64(size)), 0)
	return err
}

// copyTo writes a synced pack that holds only the given contents.
func (p *pack) copyTo(path string, keep map[string]bool) error {
	_ = os.Remove(path)
	fresh, err := openPack(path)
	if err != nil {
		return err
	}
	defer fresh.close()
	for hash := range keep {
		content, err := p.get(hash)
		if err == nil {
			err = fresh.put(hash, content)
		}
		if err != nil && !errors.Is(err, errDamaged) {
			return err
		}
	}
	return errors.Join(fresh.flush(), fresh.setLive(fresh.written), fresh.sync())
}
