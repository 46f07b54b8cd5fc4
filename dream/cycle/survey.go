package cycle

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/dream/shift"
)

const (
	mostListed = 200
	mostTalks  = 8
	mostNotes  = 8
)

// A survey is what light sleep finds: the project, and what is newer than the mark.
type survey struct {
	Mark  mark `json:"mark"`
	First bool `json:"first,omitempty"`
	// Texts counts the files that can be read, and Outline names some. About is the beginning of the README.
	Texts   int      `json:"texts"`
	Outline []string `json:"outline,omitempty"`
	About   string   `json:"about,omitempty"`
	// Changed names the files that are new or different. Gone counts those that were deleted.
	Changed []string `json:"changed,omitempty"`
	Gone    int      `json:"gone,omitempty"`
	// Talks are the owner's new conversations, and Notes their latest memories, of which NewNotes are new.
	Talks    []string `json:"talks,omitempty"`
	Notes    []string `json:"notes,omitempty"`
	NewNotes int      `json:"newNotes,omitempty"`
}

func (s *Service) survey(ctx context.Context, m desk.Maker) (v survey, _ error) {
	old, err := s.mark(m.Project)
	if err != nil {
		return v, err
	}
	files, err := s.load(ctx, m)
	if err != nil {
		return v, err
	}
	v.First, v.Mark = old.Files == nil, mark{Files: map[string]string{}, Talked: old.Talked}
	for _, f := range files {
		if v.Mark.Files[f.path] = f.digest; old.Files[f.path] != f.digest {
			v.Changed = append(v.Changed, f.path)
		}
		delete(old.Files, f.path)
		if f.lines == nil {
			continue
		}
		if v.Texts++; v.Texts <= mostListed {
			v.Outline = append(v.Outline, f.path)
		}
		if v.About == "" && strings.HasPrefix(strings.ToLower(f.path), "readme") {
			v.About = shift.OneLine(strings.Join(f.lines, " "), 500)
		}
	}
	v.Gone = len(old.Files)
	return v, s.listen(&v, m, old)
}

// listen adds what the owner has said and noted.
func (s *Service) listen(v *survey, m desk.Maker, old mark) error {
	talks, err := s.Desk.Talks(m, old.Talked)
	if err != nil {
		return err
	}
	for _, talk := range talks[max(len(talks)-mostTalks, 0):] {
		if talk.Failed {
			talk.Title += " (failed)"
		}
		v.Talks = append(v.Talks, shift.OneLine(talk.Title+": "+talk.Summary, 300))
		if talk.Last.After(v.Mark.Talked) {
			v.Mark.Talked = talk.Last
		}
	}
	facts, err := s.Desk.Facts(m)
	slices.SortStableFunc(facts, func(a, b desk.Fact) int { return b.Changed.Compare(a.Changed) })
	// Digests stay in the mark, so that a memory which an undo brings back is no news.
	v.Mark.Facts = old.Facts
	for _, f := range facts {
		if inOwnersWords(f) && len(v.Notes) < mostNotes {
			v.Notes = append(v.Notes, shift.OneLine(f.Text, 200))
		}
		if sum := digest(f.Text); f.Source == "" && !slices.Contains(v.Mark.Facts, sum) {
			v.Mark.Facts, v.NewNotes = append(v.Mark.Facts, sum), v.NewNotes+1
		}
	}
	return err
}

func (v survey) anythingNew() bool { return len(v.Changed)+v.Gone+len(v.Talks)+v.NewNotes > 0 }

func (v survey) words() string {
	files := english.Plural(v.Texts, "file", "") + " to read"
	switch {
	case v.First:
		return files + ", for the first time"
	case !v.anythingNew():
		return files + ", and nothing new since the last cycle"
	}
	return fmt.Sprintf("%s; since the last cycle %d changed, %d deleted, %s, %s", files, len(v.Changed), v.Gone,
		english.Plural(len(v.Talks), "conversation", ""), english.Plural(v.NewNotes, "new memory", "new memories"))
}
