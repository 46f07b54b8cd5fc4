package memory

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/project"
)

// A Scope says whose a fact is.
type Scope string

// The scopes.
const (
	Project Scope = "project"
	Owner   Scope = "owner"
	// Chat is all the memory that a conversation with other people has.
	Chat Scope = "chat"
)

// A folder holds the facts of one scope.
type folder struct {
	scope Scope
	dir   string
	// root is set for a project, whose files may come from anyone.
	root string
}

const folderName = "memory"

func projectFolder(root string) *folder {
	return &folder{Project, project.StatePath(root, folderName), root}
}

func ownerFolder(home config.Home) *folder {
	return &folder{scope: Owner, dir: filepath.Join(home.Dir, folderName)}
}

func chatFolder(home config.Home, chat string) *folder {
	return &folder{scope: Chat, dir: filepath.Join(home.Dir, "chats", digest([]byte(chat))[:24], folderName)}
}

func (f *folder) path(name string) string { return filepath.Join(f.dir, filepath.FromSlash(name)) }

func (f *folder) realPath(name string) (string, error) { return filepath.EvalSymlinks(f.path(name)) }

// A fault is a file or folder that cannot be read. It is left as it is.
type fault struct {
	folder *folder
	name   string
	cause  error
}

const faultRepair = "mend or remove it"

func (f fault) Error() string {
	if errors.Is(f.cause, errUntrusted) {
		return f.what() + "; `oa trust` makes it count"
	}
	return f.what() + "; " + faultRepair
}

func (f fault) what() string {
	cause := f.cause
	if known, ok := errors.AsType[*fs.PathError](cause); ok {
		cause = known.Err
	}
	shown := f.folder.path(f.name)
	if f.folder.scope == Chat {
		shown = f.name
	}
	return fmt.Sprintf("%s is left out of the memory (%v)", shown, cause)
}

var errLink = errors.New("a symbolic link in a project could lead anywhere")

// open returns the folder's files. A project's are opened in a way that cannot leave it.
func (f *folder) open() (files fs.FS, done func(), err error) {
	if _, err := os.Lstat(f.dir); err != nil {
		return nil, nil, err
	}
	if f.scope != Project {
		return os.DirFS(f.dir), func() {}, nil
	}
	if isLink(f.dir) || isLink(filepath.Dir(f.dir)) {
		return nil, nil, errLink
	}
	root, err := os.OpenRoot(f.dir)
	if err != nil {
		return nil, nil, err
	}
	return root.FS(), func() { _ = root.Close() }, nil
}

func isLink(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) != 0
}

// scan reads the folder. It takes a document from known if its file has not changed.
func (f *folder) scan(known map[string]*document) (documents []*document, faults []fault) {
	files, done, err := f.open()
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, []fault{{f, ".", err}}
	}
	defer done()
	_ = fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		hidden := name != "." && strings.HasPrefix(path.Base(name), ".")
		var d *document
		switch {
		case err != nil:
		case hidden && entry.IsDir():
			return fs.SkipDir
		case hidden || entry.IsDir() || !slices.Contains([]string{".md", ".markdown", ".txt"}, strings.ToLower(path.Ext(name))):
		case !utf8.ValidString(name):
			err = errors.New("its name is not UTF-8")
		case f.scope == Project && entry.Type()&fs.ModeSymlink != 0:
			err = errLink
		default:
			d, err = read(files, name, known[name])
		}
		// A file that has just been removed is no fault.
		if err != nil && (entry != nil && entry.Type()&fs.ModeSymlink != 0 || !errors.Is(err, fs.ErrNotExist)) {
			faults = append(faults, fault{f, name, err})
		} else if d != nil {
			documents = append(documents, d)
		}
		return nil
	})
	return documents, faults
}

const (
	maxFileBytes = 1 << 20
	// coarsestClock is the longest that a file system gives two changes one time.
	coarsestClock = 2 * time.Second
)

func read(files fs.FS, name string, known *document) (*document, error) {
	now := time.Now()
	info, err := fs.Stat(files, name)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("not a regular file")
	case info.Size() > maxFileBytes:
		return nil, errors.New("larger than 1 MiB")
	case known != nil && known.settled && known.size == info.Size() && known.modified.Equal(info.ModTime()):
		return known, nil
	}
	file, err := files.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	raw, err := io.ReadAll(io.LimitReader(file, maxFileBytes))
	if err != nil {
		return nil, err
	}
	d, err := parse(name, raw)
	if err == nil {
		d.size, d.modified, d.settled = info.Size(), info.ModTime(), now.Sub(info.ModTime()) > coarsestClock
	}
	return d, err
}

// A fileCache saves reading the files that have not changed.
type fileCache struct {
	mu      sync.Mutex
	folders map[string]map[string]*document
}

func (c *fileCache) scan(f *folder) ([]*document, []fault) {
	c.mu.Lock()
	defer c.mu.Unlock()
	documents, faults := f.scan(c.folders[f.dir])
	if c.folders == nil {
		c.folders = map[string]map[string]*document{}
	}
	c.folders[f.dir] = map[string]*document{}
	for _, d := range documents {
		c.folders[f.dir][d.name] = d
	}
	return documents, faults
}

func (c *fileCache) clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.folders = nil
}
