package dmn

import (
	"context"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/dream/cycle"
	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/dream/proposal"
	jobs "github.com/oa/oa/scheduler/desk"
)

// A mark is how the world stood. It holds nothing that unattended work can change: no memory, branch, notice or file in .oa.
type mark struct {
	Blessing  string    `json:"blessing"`
	Files     string    `json:"files"`
	Commit    string    `json:"commit,omitempty"`
	Talked    time.Time `json:"talked,omitzero"`
	Directive int64     `json:"directive,omitempty"`
	Item      int64     `json:"item,omitempty"`
}

// A waking is the latest news, and how many cycles have begun since.
type waking struct {
	Mark   mark   `json:"mark"`
	News   string `json:"news"`
	Cycles int    `json:"cycles"`
}

// newsSince names what has happened, or returns "". Events only make it look: this decides.
func (m mark) newsSince(old mark) string {
	switch {
	case m.Blessing != old.Blessing:
		return "the blessing"
	case m.Directive > old.Directive:
		return "a new directive"
	case m.Talked.After(old.Talked):
		return "your message"
	case m.Item > old.Item:
		return "a new item"
	case m.Commit != old.Commit:
		return "a commit"
	case m.Files != old.Files:
		return "a changed file"
	}
	return ""
}

// A sight is the world at one time. Its lists have the newest first.
type sight struct {
	mark
	view       cycle.View
	files      []cycle.File
	edited     time.Time
	commits    []commit
	talks      []desk.Talk
	directives []Directive
	items      []jobs.Item
}

// talksReach is how far back conversations count.
const talksReach = 7 * day

func (n *Network) look(ctx context.Context, m desk.Maker) (s sight, err error) {
	if s.view, err = cycle.Look(ctx, m, n.Readable); err != nil {
		return s, err
	}
	if s.talks, err = n.Desk.Talks(m, n.Clock.Now().Add(-talksReach)); err != nil {
		return s, err
	}
	if s.directives, err = n.Directives(m.Project); err != nil {
		return s, err
	}
	if s.items, err = n.Blessing.Items(m.Project); err != nil {
		return s, err
	}
	slices.Reverse(s.talks)
	slices.Reverse(s.directives)
	s.Blessing, s.Files, s.files, s.commits = digest(string(m.Kept)), s.view.Digest(), s.view.Files(), commitsOf(m.Project)
	if len(s.files) > 0 {
		s.edited = s.files[0].Modified
	}
	if len(s.commits) > 0 {
		s.Commit = s.commits[0].id
	}
	for _, t := range s.talks {
		if t.Last.After(s.Talked) {
			s.Talked = t.Last
		}
	}
	for _, d := range s.directives {
		s.Directive = max(s.Directive, d.ID)
	}
	for _, item := range s.items {
		s.Item = max(s.Item, item.ID)
	}
	return s, nil
}

type commit struct{ id, subject string }

// headLog lists where the owner's HEAD has been. A branch of oa's leaves no line in it, and reading it runs nothing that the project configures.
const headLog = ".git/logs/HEAD"

func commitsOf(project string) (commits []commit) {
	const most = 5
	root, err := os.OpenRoot(project)
	if err != nil {
		return nil
	}
	defer root.Close()
	text, _ := proposal.ReadRegular(root, headLog, 16<<20)
	for _, line := range slices.Backward(strings.Split(text, "\n")) {
		head, what, _ := strings.Cut(line, "\t")
		if fields := strings.Fields(head); len(fields) > 1 && len(fields[1]) >= 40 {
			if commits = append(commits, commit{fields[1][:12], what}); len(commits) == most {
				break
			}
		}
	}
	return commits
}
