package compact

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/assets"
)

// account returns the model's side of the record: all that comes from tools or from the model.
func (j *job) account(end int, summaries []history.Summary) string {
	to := j.lastBefore(end)
	changed, read := j.files(j.acts[:j.actsBefore[end]])
	parts := []string{assets.Prompt("compacted-account")}
	list := func(heading, separator string, lines []string, room *budget) {
		if len(lines) == 0 {
			return
		}
		shown := slices.Clone(room.newest(lines))
		if more := len(lines) - len(shown); more > 0 {
			shown = append(shown, fmt.Sprintf("and %d more in %s", more, history.IndexID(to)))
		}
		parts = append(parts, heading+strings.Join(shown, separator))
	}
	list("Files changed: ", ", ", changed, new(budget(j.room/8)))
	list("Files read: ", ", ", read, new(budget(j.room/12)))
	list("Open errors:\n- ", "\n- ", j.openErrors(to), new(budget(max(j.room/8, leastRoom/2))))
	if answers := j.answers(to); len(answers) > 0 {
		parts = append(parts, "My answers to earlier messages:\n"+strings.Join(answers, "\n"))
	}
	begun := slices.IndexFunc(j.said, func(m message) bool { return m.open })
	for _, summary := range summaries {
		heading := "Steps up to %s:\n%s"
		if begun < 0 || summary.To < j.said[begun].ID {
			heading = "Steps up to %s, of work that is over:\n%s"
		}
		parts = append(parts, fmt.Sprintf(heading, history.EntryID(summary.To), quote(summary.Text)))
	}
	return strings.Join(parts, "\n")
}

// files returns the registry, each list with the file used last at its end.
func (j *job) files(acts []history.Act) (changed, read []string) {
	seen := map[string]bool{}
	add := func(list *[]string, name string) {
		if name = j.fileName(name); !seen[name] {
			seen[name], *list = true, append(*list, name)
		}
	}
	for _, act := range slices.Backward(acts) {
		for _, name := range act.Result.Changed {
			add(&changed, name)
		}
	}
	for _, act := range slices.Backward(acts) {
		if act.Path != "" && !act.Result.Failed && strings.Contains(act.Tool, "read") {
			add(&read, act.Path)
		}
	}
	slices.Reverse(changed)
	slices.Reverse(read)
	return changed, read
}

// fileName is the same however a call spelled the path, and fits on a line.
func (j *job) fileName(name string) string {
	const nameBytes = 200
	return history.Excerpt(path.Clean(j.Display(name)), nameBytes)
}

// aim is the same for two acts of which the later one mends the earlier: any write of a file, else the same call.
func (j *job) aim(act history.Act) string {
	if act.Subject != act.Path || act.Path == "" {
		return act.Tool + " " + act.Subject
	}
	if act.Tool == "file_read" {
		return "read " + j.fileName(act.Path)
	}
	return "write " + j.fileName(act.Path)
}

// openErrors returns the calls up to an id that failed and have not worked since. The last lines matter most.
func (j *job) openErrors(to int64) []string {
	const errorBytes = 160
	var failed, unknown []string
	settled := map[string]bool{}
	for _, act := range slices.Backward(j.acts) {
		result, aim := act.Result, j.aim(act)
		if settled[aim] || result.Text == history.NotRun {
			continue
		}
		settled[aim] = true
		for _, name := range result.Changed {
			// A file that could not be read is there now.
			settled["read "+j.fileName(name)] = true
		}
		switch {
		case result.ID > to:
		case result.Unknown:
			unknown = append(unknown, act.Line(errorBytes))
		case result.Failed:
			failed = append(failed, act.Line(errorBytes))
		}
	}
	lines := slices.Concat(unknown, failed)
	slices.Reverse(lines)
	return lines
}

// answers returns what the model said at the end of the last tasks. The next message often leans on the newest.
func (j *job) answers(to int64) []string {
	const maxAnswers = 5
	var lines []string
	room, tokens := budget(j.room/8), j.room/12
	if j.Mode == Aggressive {
		room, tokens = 2*titleTokens, titleTokens
	}
	for _, m := range slices.Backward(j.said) {
		if m.answer.ID == 0 || m.answer.ID > to {
			continue
		}
		line := fmt.Sprintf("- to %s (whole in %s): %s", history.EntryID(m.ID), history.EntryID(m.answer.ID), excerpt(m.answer.Text, tokens))
		if len(lines) == maxAnswers || !room.takes(line) {
			break
		}
		lines, tokens = append(lines, line), titleTokens
	}
	slices.Reverse(lines)
	return lines
}

// quote keeps every line of a text from being read as part of the record round it.
func quote(text string) string {
	return "> " + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n> ")
}
