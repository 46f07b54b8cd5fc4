package guide

import (
	"cmp"
	"slices"
	"strings"

	"github.com/oa/oa/agent/rewrite"
	"github.com/oa/oa/agent/task"
	"github.com/oa/oa/agent/tool"
)

const (
	maxFixes = 3
	// maxEvidence is about one failure in any runner's words; a weak model mends one at a time.
	maxEvidence = 8
)

// fixTests runs the tests and mends the code until they pass. The tests themselves are never edited.
func (g *guide) fixTests(named []string) error {
	command := g.TestCommand()
	for fixes := 0; ; fixes++ {
		result, err := g.Call("shell", encode(shellArgs{command}), "What do the tests say?")
		switch {
		case err != nil:
			return err
		case !result.Failed && (fixes > 0 || len(named) == 0):
			g.report = append(g.report, "The tests pass (`"+command+"`).")
			return nil
		case fixes == maxFixes:
			return giveUpf("the tests still fail (`%s`); `oa /undo` takes back any change below. They end with:\n%s", command, lastLines(result, 8))
		}
		evidence := g.evidence(result.Output)
		suspects := g.suspects(g.text + "\n" + evidence)
		if len(named) > 0 {
			suspects = g.find(g.order.Targets(named)[0])
		}
		if len(suspects) == 0 {
			return giveUpf("the tests fail (`%s`), and their output points at no file; name the file to change. They end with:\n%s", command, lastLines(result, 8))
		}
		if err := g.edit(suspects[0], evidence); err != nil {
			return err
		}
	}
}

func lastLines(result tool.Result, n int) string {
	lines := strings.Split(strings.TrimSpace(result.Output), "\n")
	return strings.Join(lines[max(len(lines)-n, 0):], "\n")
}

// evidence keeps the lines of a test run that tell of the failure, and adds the lines of the tests that they cite.
func (g *guide) evidence(output string) string {
	var lines []string
	for line := range strings.Lines(output) {
		lower := strings.ToLower(line)
		if slices.ContainsFunc([]string{"assert", "fail", "error", "expect", "want", "got", "!="}, func(cue string) bool { return strings.Contains(lower, cue) }) {
			lines = append(lines, line)
		}
		lines = append(lines, g.cited(line)...)
	}
	lines = slices.Compact(lines)
	return strings.Join(lines[:min(len(lines), maxEvidence)], "")
}

// cited returns the test's own lines up to the one that a line of output points at.
func (g *guide) cited(line string) []string {
	number := rewrite.NewQuery(line).Line()
	for _, name := range task.Names(line) {
		found := g.Locate(name)
		if number == 0 || len(found) == 0 || !task.IsTest(found[0]) {
			continue
		}
		if text, err := g.Text(found[0]); err == nil {
			lines := slices.Collect(strings.Lines(text))
			return lines[min(max(number-2, 0), len(lines)):min(number, len(lines))]
		}
	}
	return nil
}

const maxSuspects = 4

// suspects returns the files, tests aside, that a text points into most strongly.
func (g *guide) suspects(text string) []string {
	query := rewrite.NewQuery(text)
	scores := map[string]float64{}
	var files []string
	for _, file := range g.Files() {
		if task.IsTest(file) {
			continue
		}
		content, err := g.Text(file)
		if err != nil {
			continue
		}
		if scores[file] = rewrite.Relevance(file+"\n"+content, query) + rewrite.Definitions(content, query); scores[file] >= 1 {
			files = append(files, file)
		}
	}
	slices.SortStableFunc(files, func(a, b string) int { return cmp.Compare(scores[b], scores[a]) })
	return files[:min(len(files), maxSuspects)]
}
