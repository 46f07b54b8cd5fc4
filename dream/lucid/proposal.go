package lucid

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/oa/oa/dream/shift"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/sandbox"
	"github.com/oa/oa/internal/subtree"
)

const (
	maxProposal = 64 << 10
	maxTitle    = 72
)

// A Proposal is a change to make.
type Proposal struct {
	Title string `json:"title"`
	// Text is Markdown.
	Text string `json:"text"`
	// Source is the caller's own name for it, such as its file.
	Source string `json:"source,omitempty"`
}

// ReadProposal reads the Markdown file that a caller has named. Its title is its first heading, or else its name.
func ReadProposal(c *feature.Caller, name string) (Proposal, error) {
	path := config.ExpandHome(name, config.UserHome(c.Getenv))
	if !filepath.IsAbs(path) {
		path = filepath.Join(c.Project.Dir, path)
	}
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return Proposal{}, feature.Usagef("the proposal %s cannot be read: %v; give the path of a Markdown file", name, err)
	}
	// A model may have left a link in a proposal's place.
	if subtree.Hidden(path, append(sandbox.Credentials(c.Getenv), c.Home.Dir), []string{c.Project.Root}) {
		return Proposal{}, feature.Usagef("%s leads to oa's own state or to your credentials; give the path of a Markdown file", name)
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxProposal {
		return Proposal{}, feature.Usagef("%s is no file of at most %d KB; give a Markdown file that describes one change", name, maxProposal>>10)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return Proposal{}, err
	}
	p := Proposal{Text: strings.TrimSpace(strings.TrimPrefix(string(data), "\uFEFF")), Source: path}
	if p.Text == "" || !utf8.ValidString(p.Text) || strings.ContainsRune(p.Text, 0) {
		return Proposal{}, feature.Usagef("%s holds no UTF-8 text; describe the change in it", name)
	}
	if rel, err := filepath.Rel(c.Project.Root, path); err == nil && filepath.IsLocal(rel) {
		p.Source = filepath.ToSlash(rel)
	}
	for line := range strings.Lines(p.Text) {
		if heading, ok := strings.CutPrefix(strings.TrimLeft(line, "#"), " "); ok && line[0] == '#' {
			p.Title = strings.TrimSpace(heading)
			break
		}
	}
	p.Title = shift.OneLine(cmp.Or(p.Title, strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))), maxTitle)
	return p, nil
}
