// Package proposal keeps what dreams have proposed, so that it can be reviewed and is never proposed again.
//
// The record is in oa's database. The files in .oa/dreams are the owner's to edit: a proposal's file is written once,
// and of a row in the index only the state is ever changed.
package proposal

import (
	"fmt"
	"strings"
	"time"
)

// A State says how a proposal stands.
type State string

// The states.
const (
	Open     State = "open"
	Accepted State = "accepted"
	Rejected State = "rejected"
)

// A Citation is a line of a file of the project, as it was when the proposal was made.
type Citation struct {
	// Path is relative to the project, with forward slashes. Line counts from 1.
	Path  string `json:"path"`
	Line  int    `json:"line"`
	Quote string `json:"quote"`
}

func (c Citation) String() string { return fmt.Sprintf("%s:%d", c.Path, c.Line) }

// An Idea is what a proposal says. Its texts are a model's.
type Idea struct {
	Title   string `json:"title"`
	Problem string `json:"problem"`
	Change  string `json:"change"`
	// Role is the one that had it, such as Pragmatist.
	Role     string     `json:"role,omitempty"`
	Evidence []Citation `json:"evidence,omitempty"`
}

// A Proposal is an idea that has been put to the owner.
type Proposal struct {
	// Number counts within the project.
	Number  int    `json:"number"`
	Project string `json:"project"`
	// Shift is the dream that made it.
	Shift int64 `json:"shift"`
	Idea
	State State `json:"state"`
	// Reason says why it was rejected, if that is known.
	Reason string `json:"reason,omitempty"`
	// File is its name in .oa/dreams. Written is set once that has been there, so that its absence is the owner's doing.
	File    string    `json:"file"`
	Written bool      `json:"written,omitempty"`
	Created time.Time `json:"created"`
}

// Name is what commands call it, such as P3.
func (p Proposal) Name() string { return fmt.Sprint("P", p.Number) }

// Source is the path of its file, and the Source of the lucid change that implements it.
func (p Proposal) Source() string { return Folder + "/" + p.File }

// Line names it with its title and its first citation.
func (p Proposal) Line() string {
	line := p.Name() + " " + Plain(p.Title)
	if len(p.Evidence) > 0 {
		line += " (" + Code(p.Evidence[0].String()) + ")"
	}
	return line
}

// Markdown is the text of its file, as it was first written.
func (p Proposal) Markdown() string {
	var text strings.Builder
	fmt.Fprintf(&text, "# %s\n\n%s\n\n## Change\n\n%s\n\n## Evidence\n\n", Plain(p.Title), Plain(p.Problem), Plain(p.Change))
	for _, c := range p.Evidence {
		fmt.Fprintf(&text, "- %s: %s\n", Code(c.String()), Code(c.Quote))
	}
	return text.String()
}

// Plain keeps a model's text from making a link, an image or HTML, which a viewer might fetch. Code spans stay as they are.
func Plain(text string) string {
	inert := strings.NewReplacer("](", "] (", "]:", "] :", "<", `\<`, `\<`, `\<`)
	parts := strings.Split(text, "`")
	sound := len(parts)%2 == 1 && !strings.Contains(text, "``") && !strings.Contains(text, "\\`") && !strings.Contains(text, "\n")
	for i := range parts {
		if i%2 == 0 || !sound {
			parts[i] = inert.Replace(parts[i])
		}
	}
	return strings.Join(parts, "`")
}

// Code makes a code span of one line.
func Code(text string) string {
	if !strings.Contains(text, "`") {
		return "`" + text + "`"
	}
	ticks := "``"
	for strings.Contains(text, ticks) {
		ticks += "`"
	}
	return ticks + " " + text + " " + ticks
}
