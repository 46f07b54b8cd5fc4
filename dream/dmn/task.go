package dmn

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/dream/proposal"
)

// A Category says why a task is done.
type Category string

// The categories.
const (
	Directed     Category = "directive"
	Exploration  Category = "exploration"
	Capability   Category = "capability"
	Maintenance  Category = "maintenance"
	Social       Category = "social"
	Autoresearch Category = "autoresearch"
)

// A State says what became of a candidate.
type State string

// The states. A task that was Interrupted, through no fault of its own, may be chosen again.
const (
	Pruned      State = "pruned"
	Running     State = "running"
	Done        State = "done"
	Failed      State = "failed"
	Interrupted State = "interrupted"
)

// A Source says where evidence comes from.
type Source string

// The sources.
const (
	FromDirective  Source = "directive"
	FromFile       Source = "file"
	FromCommit     Source = "commit"
	FromTalk       Source = "conversation"
	FromMemory     Source = "memory"
	FromItem       Source = "item"
	FromExperiment Source = "experiment"
)

// Evidence is something that code has found to exist. No model writes any of it.
type Evidence struct {
	Source Source `json:"source"`
	// Name is its number, topic or place, and Text what it says.
	Name string `json:"name"`
	Text string `json:"text"`
	// Key is the same for as long as the thing is.
	Key string `json:"key"`
	// Line is set for a line of a file.
	Line proposal.Citation `json:"line,omitzero"`
	// Context is the lines around. A stored task has none.
	Context string `json:"context,omitempty"`
}

func (e Evidence) String() string { return fmt.Sprintf("%s %s: %s", e.Source, e.Name, e.Text) }

// A Task is a candidate, and what became of it. Its title, plan, reason and result may be a model's words.
type Task struct {
	Key      string   `json:"key"`
	Shift    int64    `json:"shift"`
	Category Category `json:"category"`
	Title    string   `json:"title"`
	Plan     string   `json:"plan"`
	// Edits is set if it ends in a branch.
	Edits bool `json:"edits,omitempty"`
	// Confidence is in percent: the lower of its author's and its critic's.
	Confidence int        `json:"confidence"`
	Evidence   []Evidence `json:"evidence"`
	State      State      `json:"state"`
	// Result is its finding or outcome, or why it was pruned. Criticised is set if the critic pruned it.
	Result     string `json:"result,omitempty"`
	Criticised bool   `json:"criticised,omitempty"`
	// Change is the number of its lucid change, if it has one.
	Change int64     `json:"change,omitempty"`
	At     time.Time `json:"at"`
}

// An Outcome is what a cycle publishes. One that chose nothing has no Summary and no Task.
type Outcome struct {
	Summary string   `json:"summary,omitempty"`
	Notes   []string `json:"notes,omitempty"`
	Branch  string   `json:"branch,omitempty"`
	Flags   []string `json:"flags,omitempty"`
	Task    *Task    `json:"task,omitempty"`
}

func (t Task) cites(sources ...Source) bool {
	return slices.ContainsFunc(t.Evidence, func(e Evidence) bool { return slices.Contains(sources, e.Source) })
}

// tried reports whether it must never be chosen again.
func (t Task) tried() bool { return t.State != Pruned && t.State != Interrupted }

func (t Task) idea() proposal.Idea {
	idea := proposal.Idea{Title: t.Title, Change: t.Plan}
	for _, e := range t.Evidence {
		if e.Line.Path != "" {
			idea.Evidence = append(idea.Evidence, e.Line)
		}
	}
	return idea
}

// brief is the task as its critic and its worker are given it.
func (t Task) brief() string {
	parts := []string{t.Plan + "\n\nEvidence:\n"}
	for _, e := range t.Evidence {
		parts = append(parts, e.String()+"\n"+e.Context)
	}
	return strings.Join(parts, "- ")
}

func (t Task) stored() Task {
	t.Evidence = slices.Clone(t.Evidence)
	for i := range t.Evidence {
		t.Evidence[i].Context = ""
	}
	return t
}

func digest(parts ...string) string {
	return fmt.Sprintf("%.12x", sha256.Sum256([]byte(strings.Join(parts, "\x00"))))
}
