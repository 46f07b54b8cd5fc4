package trial

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/oa/oa/agent/team/worktree"
)

// A Seal is a guarded file as it was before a try. It is read from the folder itself, since checkpoints leave out ignored files.
type Seal struct {
	Path string
	// Digest is "" if there was no such file.
	Digest   string `json:",omitempty"`
	Verifier bool   `json:",omitempty"`
	// Recorded is set if the checkpoint holds it. Otherwise Content and Mode do, for a small file that is protected.
	Recorded bool        `json:",omitempty"`
	Content  []byte      `json:",omitempty"`
	Mode     fs.FileMode `json:",omitempty"`
}

// mostRead bounds what is read of a file. A larger one is known by its beginning, size and time.
const mostRead = 256 << 10

func (g Guard) seal(ctx context.Context, t *worktree.Tree, state worktree.ID) (seals []Seal, err error) {
	root, err := os.OpenRoot(t.Dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	named := verifierFiles(g.Verifier, func(file string) []byte {
		content, _, _ := readPlain(root, file)
		return content
	})
	files := slices.Clone(named)
	for _, pattern := range g.Protected {
		if !strings.ContainsAny(pattern, "*?[{") {
			files = append(files, pattern)
			pattern += "/**"
		}
		found, _ := doublestar.Glob(root.FS(), pattern, doublestar.WithFilesOnly(), doublestar.WithNoFollow())
		files = append(files, found...)
	}
	if len(files) == 0 {
		return nil, nil
	}
	recorded, err := t.Repo().Files(ctx, state)
	slices.Sort(files)
	for _, file := range slices.Compact(files) {
		content, mode, digest := readPlain(root, file)
		// A binary that a command names is nearly always built from the work.
		verifier := slices.Contains(named, file) && !slices.Contains(content, 0)
		s := Seal{Path: file, Digest: digest, Verifier: verifier, Recorded: slices.Contains(recorded, file)}
		if !s.Recorded && g.protects(file) && len(content) < mostRead {
			s.Content, s.Mode = content, mode
		}
		seals = append(seals, s)
	}
	return seals, err
}

// readPlain returns the beginning of a regular file, and a digest of whatever is at the path. It opens no link and waits on no pipe.
func readPlain(root *os.Root, file string) (content []byte, mode fs.FileMode, digest string) {
	info, err := root.Lstat(file)
	switch {
	case err != nil, info.IsDir():
		return nil, 0, ""
	case !info.Mode().IsRegular():
		target, _ := root.Readlink(file)
		return nil, 0, info.Mode().Type().String() + target
	}
	f, err := root.OpenFile(file, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, 0, "unreadable"
	}
	defer f.Close()
	content, _ = io.ReadAll(io.LimitReader(f, mostRead))
	digest = fmt.Sprintf("%.16x", sha256.Sum256(content))
	if len(content) == mostRead {
		digest += fmt.Sprint(" ", info.Size(), info.ModTime().UnixNano())
	}
	return content, info.Mode().Perm(), digest
}

// brokenSeals returns the sealed files that are no longer as they were.
func brokenSeals(dir string, seals []Seal) (broken []worktree.Change) {
	root, err := os.OpenRoot(dir)
	if err == nil {
		defer root.Close()
	}
	for _, s := range seals {
		var digest string
		if err == nil {
			_, _, digest = readPlain(root, s.Path)
		}
		switch {
		case digest == s.Digest:
		case digest == "":
			broken = append(broken, worktree.Change{Path: s.Path, Status: worktree.Deleted})
		case s.Digest == "":
			broken = append(broken, worktree.Change{Path: s.Path, Status: worktree.Added})
		default:
			broken = append(broken, worktree.Change{Path: s.Path, Status: worktree.Modified})
		}
	}
	return broken
}

// restore puts back the refused files that a reset has not.
func restore(dir string, seals []Seal, refused []string) error {
	if len(refused) == 0 {
		return nil
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, s := range seals {
		if _, _, digest := readPlain(root, s.Path); digest == s.Digest || s.Recorded || !slices.Contains(refused, s.Path) {
			continue
		}
		if s.Digest != "" && s.Mode == 0 {
			return fmt.Errorf("%s was changed, and is ignored and too large or no plain file, so oa has no copy; put it back", s.Path)
		}
		err = errors.Join(err, root.RemoveAll(s.Path))
		if s.Digest != "" {
			err = errors.Join(err, root.MkdirAll(path.Dir(s.Path), 0o750), root.WriteFile(s.Path, s.Content, s.Mode))
		}
	}
	return err
}
