package cycle

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/dream/proposal"
	"github.com/oa/oa/internal/project"
	"github.com/oa/oa/internal/walk"
)

const (
	maxFiles    = 20_000
	maxFileSize = 256 << 10
	maxText     = 32 << 20
	// A file with a longer line was made by a program.
	maxLine = 4000
)

// A file is one of the project's. Only one that is fit to read has lines.
type file struct {
	path, digest string
	modified     time.Time
	lines        []string
}

// A shelf holds a project's files, by path.
type shelf []file

// load reads what the ignore files, the owner's rules and the bounds let through, the newest first.
func (s *Service) load(ctx context.Context, m desk.Maker) (shelf, error) {
	root, err := os.OpenRoot(m.Project)
	if err != nil {
		return nil, fmt.Errorf("the project cannot be read: %w", err)
	}
	defer root.Close()
	readable := func(string) bool { return true }
	if s.Readable != nil {
		if readable, err = s.Readable(m); err != nil {
			return nil, err
		}
	}
	// With no ignore file, as among notes, these would crowd out the rest.
	skip := []string{project.DirName, "node_modules", ".venv", ".obsidian", ".trash"}
	for i, name := range skip {
		skip[i] = filepath.Join(m.Project, name)
	}
	entries, err := walk.Files(ctx, m.Project, walk.Options{Skip: skip, Stat: true, Enough: func(found int) bool { return found > 10*maxFiles }})
	if err != nil {
		return nil, err
	}
	entries = slices.DeleteFunc(entries, func(e walk.Entry) bool { return e.Type != 0 || e.Info == nil || isOutput(e.Path) })
	slices.SortStableFunc(entries, func(a, b walk.Entry) int { return b.Info.ModTime().Compare(a.Info.ModTime()) })
	var files shelf
	room := int64(maxText)
	for _, e := range entries[:min(len(entries), maxFiles)] {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if isPrivate(e.Path) || !readable(e.Path) {
			continue
		}
		f := file{path: e.Path, modified: e.Info.ModTime(), digest: digest(fmt.Sprint(e.Info.Size(), e.Info.ModTime().UnixNano()))}
		if text, err := proposal.ReadRegular(root, e.Path, min(maxFileSize, room)); err == nil {
			f.digest, f.lines, room = digest(text), linesOf(e.Path, text), room-int64(len(text))
		}
		files = append(files, f)
	}
	slices.SortFunc(files, func(a, b file) int { return strings.Compare(a.path, b.path) })
	return files, nil
}

// isOutput reports whether a file is written by unattended work or by the system, and so is no change of the owner's.
func isOutput(name string) bool {
	base := path.Base(name)
	return slices.Contains(strings.Split(name, "/"), project.DirName) || strings.Contains(name, "__pycache__/") || base == ".DS_Store" || path.Ext(base) == ".log" ||
		strings.HasPrefix(name, "autoresearch.") && !strings.HasSuffix(name, ".sh")
}

// isPrivate reports whether a file's name suggests keys, or could not be cited.
func isPrivate(name string) bool {
	base := strings.ToLower(path.Base(name))
	return strings.HasPrefix(base, ".env") || strings.HasPrefix(base, "id_") && path.Ext(base) == "" ||
		slices.Contains([]string{".env", ".pem", ".key", ".p12", ".netrc", ".npmrc", ".pypirc", ".tfvars"}, path.Ext(base)) ||
		(strings.HasPrefix(base, "secrets.") || strings.HasPrefix(base, "credentials")) && isData(base) ||
		!utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl)
}

func isData(name string) bool {
	return slices.Contains([]string{"", ".json", ".jsonl", ".yaml", ".yml", ".toml", ".ini", ".xml", ".csv", ".tsv"}, path.Ext(name))
}

func isProse(name string) bool {
	return slices.Contains([]string{".md", ".markdown", ".txt", ".org", ".rst", ".adoc"}, strings.ToLower(path.Ext(name)))
}

func isTest(name string) bool {
	return slices.ContainsFunc(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) }), func(word string) bool {
		return slices.Contains([]string{"test", "tests", "spec", "testdata", "fixtures"}, word)
	})
}

// linesOf returns nil for a file that no person wrote, or that is somebody else's.
func linesOf(name, text string) []string {
	base := strings.ToLower(path.Base(name))
	if strings.TrimSpace(text) == "" || !utf8.ValidString(text) || strings.ContainsRune(text, 0) || strings.Contains(text[:min(len(text), 500)], "DO NOT EDIT") ||
		slices.Contains([]string{".lock", ".sum", ".svg", ".map"}, path.Ext(base)) || strings.Contains(base, "-lock.") || strings.HasPrefix(base, ".git") ||
		strings.TrimSuffix(strings.TrimSuffix(base, ".md"), ".txt") == "license" || strings.Contains("/"+name, "/vendor/") || strings.Contains(name, "node_modules/") {
		return nil
	}
	lines := strings.Split(strings.TrimSuffix(strings.ReplaceAll(strings.TrimPrefix(text, "\uFEFF"), "\r\n", "\n"), "\n"), "\n")
	if !isProse(name) && slices.ContainsFunc(lines, func(line string) bool { return len(line) > maxLine }) {
		return nil
	}
	return lines
}

// find returns the zero file for a path that is not there.
func (files shelf) find(name string) file {
	if at, ok := slices.BinarySearchFunc(files, name, func(f file, name string) int { return strings.Compare(f.path, name) }); ok {
		return files[at]
	}
	return file{}
}

// clip cuts a text to at most so many bytes.
func clip(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "")
}
