package logbook

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/oa/oa/internal/config/statefile"
)

const (
	bom         = "\uFEFF"
	largestFile = 64 << 20
)

// A Config is autoresearch.config.json. Members that it does not have are passed over.
type Config struct {
	// MaxIterations bounds an experiment's runs, with its baseline.
	MaxIterations int `json:"maxIterations,omitempty"`
	// WorkingDir is the folder of all the other files, in which the benchmark runs.
	WorkingDir           string  `json:"workingDir,omitempty"`
	MetricName           string  `json:"metricName,omitempty"`
	MetricUnit           string  `json:"metricUnit,omitempty"`
	Direction            string  `json:"direction,omitempty"`
	TimeoutSeconds       float64 `json:"timeout_seconds,omitempty"`
	ChecksTimeoutSeconds float64 `json:"checks_timeout_seconds,omitempty"`
	// Protected holds further paths or patterns, from WorkingDir, that no run may change.
	Protected []string `json:"protected,omitempty"`
	// GPU, if false, keeps runs from the GPU, and so oa's model on it.
	GPU *bool `json:"gpu,omitempty"`
}

// A Folder is where the files of a project's experiments lie.
type Folder struct {
	Project string
	// Sub leads there from Project, with slashes. It is "" unless the config names a workingDir.
	Sub    string
	Config Config
}

// Open reads a project's config, if it has one.
func Open(project string) (Folder, error) {
	f := Folder{Project: project}
	text, err := f.Text(ConfigFile)
	if err != nil || strings.TrimSpace(text) == "" {
		return f, err
	}
	c := &f.Config
	err = json.Unmarshal([]byte(text), c)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return f, fmt.Errorf("in %s, %s cannot be a JSON %s; correct it", ConfigFile, cmp.Or(wrong.Field, "the whole"), wrong.Value)
	}
	switch {
	case err != nil:
		return f, fmt.Errorf("%s is not valid JSON (%w); correct it or delete it", ConfigFile, err)
	case c.MaxIterations < 0 || !IsTimeout(c.TimeoutSeconds) || !IsTimeout(c.ChecksTimeoutSeconds):
		return f, fmt.Errorf("in %s, maxIterations and the timeouts must be above 0, and a timeout under a year; correct them", ConfigFile)
	case c.Direction != "" && ParseDirection(c.Direction) == "":
		return f, fmt.Errorf("in %s, direction must be lower or higher, not %q", ConfigFile, c.Direction)
	}
	sub := filepath.Clean(c.WorkingDir)
	if filepath.IsAbs(sub) {
		sub, _ = filepath.Rel(project, sub)
	}
	if info, err := os.Lstat(filepath.Join(project, sub)); !filepath.IsLocal(sub) || err != nil || !info.IsDir() {
		return f, fmt.Errorf("in %s, workingDir %q is no folder inside the project; correct it, or run oa there", ConfigFile, c.WorkingDir)
	}
	if sub != "." {
		f.Sub = filepath.ToSlash(sub)
	}
	return f, nil
}

// IsTimeout reports whether a number of seconds can be a timeout, or is 0 for the default.
func IsTimeout(seconds float64) bool { return seconds >= 0 && seconds <= 365*24*3600 }

// Path returns a file's path from the project's root.
func (f Folder) Path(parts ...string) string {
	if len(parts) == 1 && parts[0] == ConfigFile {
		return ConfigFile
	}
	return path.Join(f.Sub, path.Join(parts...))
}

// Abs returns a file's absolute path.
func (f Folder) Abs(name string) string { return filepath.Join(f.Project, f.Path(name)) }

func (f Folder) within(do func(root *os.Root) error) error {
	root, err := os.OpenRoot(f.Project)
	if err != nil {
		return err
	}
	defer root.Close()
	return do(root)
}

// Stat describes a file, or returns nil.
func (f Folder) Stat(name string) (info fs.FileInfo) {
	_ = f.within(func(root *os.Root) (err error) {
		info, err = root.Stat(f.Path(name))
		return err
	})
	return info
}

// Has reports whether a file is there.
func (f Folder) Has(name string) bool { return f.Stat(name) != nil }

// ReadFile returns a plain file. It waits on no pipe.
func (f Folder) ReadFile(name string) (data []byte, err error) {
	err = f.within(func(root *os.Root) error {
		file, err := root.OpenFile(f.Path(name), os.O_RDONLY|syscall.O_NONBLOCK, 0)
		if err != nil {
			return err
		}
		defer file.Close()
		if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() || info.Size() > largestFile {
			return fmt.Errorf("%s is no plain file of at most %d MB; move it away", f.Path(name), largestFile>>20)
		}
		data, err = io.ReadAll(io.LimitReader(file, largestFile))
		return err
	})
	return data, err
}

// Text returns a file as UTF-8 with plain line ends, or "" if it is not there.
func (f Folder) Text(name string) (string, error) {
	data, err := f.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return string(statefile.Text(data)), err
}

// Plain takes from a script what an editor on Windows adds. Other bytes stay, since they may be meant.
func Plain(text []byte) []byte {
	if bytes.HasPrefix(text, []byte("\xff\xfe")) {
		return statefile.Text(text)
	}
	return bytes.ReplaceAll(bytes.TrimPrefix(text, []byte(bom)), []byte("\r\n"), []byte("\n"))
}

// WriteFile replaces a file at once, and makes its folders. A link in its place is replaced, not followed.
func (f Folder) WriteFile(name string, data []byte, mode fs.FileMode) error {
	return f.within(func(root *os.Root) error {
		target := f.Path(name)
		draft := target + ".oa-new"
		if err := errors.Join(root.MkdirAll(path.Dir(target), 0o750), root.RemoveAll(draft)); err != nil {
			return err
		}
		file, err := root.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
		if err != nil {
			return err
		}
		_, err = file.Write(data)
		if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
			err = root.Rename(draft, target)
		}
		if err != nil {
			_ = root.Remove(draft)
		}
		return err
	})
}

// Names lists what is in one of its folders.
func (f Folder) Names(folder string) (names []string) {
	if info := f.Stat(folder); info == nil || !info.IsDir() {
		return nil
	}
	_ = f.within(func(root *os.Root) error {
		entries, err := fs.ReadDir(root.FS(), f.Path(folder))
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
		return err
	})
	return names
}

// Files lists the plain files that make up the experiment, without those that are derived.
func (f Folder) Files() []string { return f.filesIn("") }

func (f Folder) filesIn(folder string) (files []string) {
	names := []string{LogFile, NotesFile, IdeasFile, BenchmarkFile, ChecksFile, ConfigFile}
	for _, hook := range f.Names(path.Join(folder, HooksFolder)) {
		names = append(names, path.Join(HooksFolder, hook))
	}
	for _, name := range names {
		if info := f.Stat(path.Join(folder, name)); info != nil && info.Mode().IsRegular() {
			files = append(files, name)
		}
	}
	return files
}
