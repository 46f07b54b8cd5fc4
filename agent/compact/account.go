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
	changed, read := j.files(end)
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
	if replies := j.agreedUpTo(to); len(replies) > 0 {
		parts = append(parts, assets.Prompt("compacted-agreed", "replies", strings.Join(replies, "\n")))
	}
	begun := slices.IndexFunc(j.said, message.open)
	for _, summary := range summaries {
		heading := "Steps up to %s:\n%s"
		if begun < 0 || summary.To < j.said[begun].ID {
			heading = "Steps up to %s, before the task in hand:\n%s"
		}
		parts = append(parts, fmt.Sprintf(heading, history.EntryID(summary.To), quote(summary.Text)))
	}
	return strings.Join(parts, "\n")
}

// files returns the registry, each list with the file used last at its end.
func (j *job) files(end int) (changed, read []string) {
	seen := map[string]bool{}
	add := func(list *[]string, name string) {
		if name = j.fileName(name); !seen[name] {
			seen[name], *list = true, append(*list, name)
		}
	}
	for _, act := range slices.Backward(j.acts[:j.actsBefore[end]]) {
		for _, name := range act.Result.Changed {
			add(&changed, name)
		}
	}
	for at, step := range slices.Backward(j.steps[:end]) {
		if step[0].Attached != "" {
			add(&read, step[0].Attached)
		}
		for _, act := range slices.Backward(j.acts[j.actsBefore[at]:j.actsBefore[at+1]]) {
			if act.Path != "" && !act.Result.Failed && strings.Contains(act.Tool, "read") {
				add(&read, act.Path)
			}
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

// openErrors returns the calls up to an id that have not worked since: those of the last task
// that failed, and those of any task whose outcome is unknown. The last lines matter most.
func (j *job) openErrors(to int64) []string {
	const errorBytes = 160
	var failed, unknown []string
	begun := 0
	if len(j.said) > 0 {
		begun = j.actsBefore[lastBegun(j.said).step]
	}
	settled, retried := map[string]bool{}, map[string]bool{}
	for at, act := range slices.Backward(j.acts) {
		result, aim := act.Result, j.aim(act)
		// A second try that failed does not tell what the first one did.
		if settled[aim] || retried[aim] && !result.Unknown || result.Text == history.NotRun {
			continue
		}
		settled[aim], retried[aim] = result.Unknown || !result.Failed, true
		for _, name := range result.Changed {
			// A file that could not be read is there now.
			settled["read "+j.fileName(name)] = true
		}
		switch {
		case result.ID > to:
		case result.Unknown:
			unknown = append(unknown, act.Line(errorBytes))
		case result.Failed && at >= begun:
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
		if !m.replied() || m.answer.ID > to || m.open() {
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

// agreedUpTo returns the agreed replies up to an id. The longest is served first: it is the plan, if there is one.
func (j *job) agreedUpTo(to int64) []string {
	bySize := slices.SortedStableFunc(slices.Values(j.agreed), func(a, b history.Entry) int { return len(b.Text) - len(a.Text) })
	texts, room := map[int64]string{}, budget(j.agreedRoom)
	for i, reply := range bySize {
		if room.takes(reply.Text) {
			texts[reply.ID] = reply.Text
		} else if i == 0 {
			// A quarter is left for the questions since.
			tokens := max(int(room)*3/4, titleTokens)
			texts[reply.ID], room = excerpt(reply.Text, tokens), room-budget(tokens)
		}
	}
	var lines []string
	for _, reply := range j.agreed {
		if text, shown := texts[reply.ID]; shown && reply.ID <= to {
			lines = append(lines, fmt.Sprintf("(whole in %s)\n%s", history.EntryID(reply.ID), quote(text)))
		}
	}
	return lines
}

// quote keeps every line of a text from being read as part of the record round it.
func quote(text string) string {
	return "> " + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n> ")
}
