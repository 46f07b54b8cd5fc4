package cycle

import (
	"context"
	"slices"
	"time"

	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/dream/proposal"
)

// A View is a project's files as a dream reads them, for other unattended work.
type View struct {
	project string
	files   shelf
}

// A File is one of a View's. Text is set if it is fit to read.
type File struct {
	Path, Digest string
	Modified     time.Time
	Text         bool
}

// Look reads a maker's project. readable is as in Config.
func Look(ctx context.Context, m desk.Maker, readable func(desk.Maker) (func(string) bool, error)) (View, error) {
	files, err := (&Service{Config: Config{Readable: readable}}).load(ctx, m)
	return View{m.Project, files}, err
}

// Digest changes when a file's name or content does.
func (v View) Digest() string {
	var parts []string
	for _, f := range v.files {
		parts = append(parts, f.path, f.digest)
	}
	return digest(parts...)
}

// Files lists them, the newest first.
func (v View) Files() (files []File) {
	for _, f := range v.files {
		files = append(files, File{f.path, f.digest, f.modified, f.lines != nil})
	}
	slices.SortStableFunc(files, func(a, b File) int { return b.Modified.Compare(a.Modified) })
	return files
}

// Leads returns the problems that need no model to be found, the weightiest first.
func (v View) Leads(now time.Time) (ideas []proposal.Idea, _ error) {
	leads, err := scan(v.project, v.files, now)
	for _, l := range leads {
		ideas = append(ideas, l.Idea)
	}
	return ideas, err
}

// Locate finds a quotation in its file.
func (v View) Locate(c proposal.Citation) (proposal.Citation, bool) { return v.files.locate(c) }

// Around returns about size bytes around a line, with their numbers, or "" if there is no such line.
func (v View) Around(path string, line, size int) string {
	if f := v.files.find(path); line >= 1 && line <= len(f.lines) {
		return f.around(line, size).String()
	}
	return ""
}

// Decode takes the last JSON object in a model's reply.
func Decode[T any](reply string) (T, bool) { return decode[T](reply) }
