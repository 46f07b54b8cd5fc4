package search

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/agent/toolbox/place"
	"github.com/oa/oa/agent/toolbox/textfile"
)

const (
	// maxLoaded is the largest file that a worker holds whole.
	maxLoaded = 2 << 20
	// batchSize is how many neighbouring files a worker takes at once, so that they share an open folder.
	batchSize = 32
)

// eachFile calls visit for the numbers below count, side by side.
func eachFile(ctx context.Context, env *tool.Env, count int, visit func(s *scanner, i int)) error {
	var taken atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), 8) {
		workers.Go(func() {
			s := &scanner{env: env}
			defer s.close()
			for {
				end := int(taken.Add(batchSize))
				for i := end - batchSize; i < end; i++ {
					if i >= count || ctx.Err() != nil {
						return
					}
					visit(s, i)
				}
			}
		})
	}
	workers.Wait()
	return context.Cause(ctx)
}

// A scanner reads files one after another, keeping its folder and its buffer.
type scanner struct {
	env     *tool.Env
	dir     *os.Root
	dirPath string
	buffer  []byte
}

func (s *scanner) close() {
	if s.dir != nil {
		s.dir.Close()
		s.dir = nil
	}
}

func (s *scanner) open(path string) (file *os.File, size int64, err error) {
	if dir := filepath.Dir(path); s.dir == nil || dir != s.dirPath {
		s.close()
		if s.dir, err = place.OpenDir(s.env, dir); err != nil {
			return nil, 0, err
		}
		s.dirPath = dir
	}
	file, info, err := place.OpenIn(s.dir, filepath.Base(path), os.O_RDONLY)
	if err != nil {
		return nil, 0, err
	}
	return file, info.Size(), nil
}

// lines gives a text file's lines to yield until that returns false. It passes
// over a file whose whole text is at hand and is not worth it.
func (s *scanner) lines(ctx context.Context, path string, worth func(text string) bool, yield func(line string) bool) error {
	file, size, err := s.open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if size > maxLoaded {
		return streamLines(ctx, file, yield)
	}
	if int64(len(s.buffer)) < size {
		s.buffer = make([]byte, size)
	}
	n, err := file.ReadAt(s.buffer[:size], 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	doc, err := textfile.Parse(s.buffer[:n])
	if err != nil || worth != nil && !worth(doc.Text) {
		return err
	}
	for line := range strings.Lines(doc.Text) {
		if !yield(strings.TrimSuffix(line, "\n")) {
			break
		}
	}
	return nil
}

func streamLines(ctx context.Context, file *os.File, yield func(line string) bool) error {
	text, _, err := textfile.Stream(file)
	if err != nil {
		return err
	}
	lines := bufio.NewScanner(text)
	lines.Buffer(make([]byte, 64<<10), textfile.MaxSize)
	for lines.Scan() && yield(lines.Text()) {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
	}
	return lines.Err()
}
