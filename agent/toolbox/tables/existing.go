package tables

import (
	"errors"
	"io"
	"io/fs"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/agent/toolbox/place"
	"github.com/oa/oa/agent/toolbox/textfile"
)

// An existing file is the one that a call would replace. info is nil if there is none.
type existing struct {
	info fs.FileInfo
	// content is only the start of a very large one.
	content []byte
}

func findExisting(env *tool.Env, path string) (existing, error) {
	file, info, err := place.Open(env, path)
	if errors.Is(err, fs.ErrNotExist) {
		return existing{}, nil
	}
	if err != nil {
		return existing{}, err
	}
	defer file.Close()
	if info.Mode().Perm()&0o222 == 0 {
		return existing{}, errors.New("it is read-only; choose another path, or first make it writable (chmod u+w)")
	}
	content, err := io.ReadAll(io.LimitReader(file, textfile.MaxSize))
	return existing{info, content}, err
}
