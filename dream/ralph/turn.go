package ralph

import (
	"context"
	_ "embed" // for the prompts
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/dream/shift"
	"github.com/oa/oa/dream/trial"
	"github.com/oa/oa/internal/feature"
)

var (
	// iterationPrompt is the task of a model that calls tools.
	//
	//go:embed prompts/iteration.md
	iterationPrompt string
	// filePrompt has a model that calls none say where it is to work.
	//
	//go:embed prompts/file.md
	filePrompt string
)

// mostFiles is how many of the project's files a question lists.
const mostFiles = 40

// turn words an iteration's task, with what the earlier ones learned.
func (p *loop) turn(r *shift.Run, n int) (t desk.Turn, err error) {
	t = desk.Turn{Place: p.bench.Place, Label: fmt.Sprintf("%s, iteration %d", r.Shift().Name(), n), Input: p.notes()}
	if p.model.Guided {
		// Such a model is led by the task's own words, and any others would be read as further orders.
		t.Task, err = p.aimedTask(r)
		return t, err
	}
	prompt, err := template.New("iteration").Parse(iterationPrompt)
	if err != nil {
		return t, err
	}
	var task strings.Builder
	err = prompt.Execute(&task, struct {
		Task, Command string
		Number, Most  int
		Stuck         bool
	}{p.Task, p.command, n, p.Most, p.stuck()})
	t.Task = task.String()
	return t, err
}

// stuck reports whether the last two iterations left the command's output as it was, but for numbers such as timings.
func (p *loop) stuck() bool {
	n := len(p.iterations)
	if n < 2 {
		return false
	}
	earlier := p.before
	if n > 2 {
		earlier = p.iterations[n-3].exit
	}
	timing := regexp.MustCompile(`\d+\.\d+ ?m?s`)
	gist := func(exit shift.Exit) string { return timing.ReplaceAllString(exit.Output, "") }
	return gist(earlier) == gist(p.iterations[n-2].exit) && gist(earlier) == gist(p.last)
}

// notes holds the newest notes that fit, and the command's last output. Each gets about an eighth of the window.
func (p *loop) notes() string {
	room := min(p.model.Window/2, 8000)
	if p.model.Guided {
		room = min(room, 800)
	}
	var notes []string
	left := room
	for i, it := range slices.Backward(p.iterations) {
		note := fmt.Sprintf("Attempt %d %s, and the command %s. Its note: %s\n", i+1, it.changed(), verdict(it.exit), ends(it.note(), room/3))
		if left -= len(note); left < 0 && len(notes) > 0 {
			break
		}
		notes = append(notes, note)
	}
	slices.Reverse(notes)
	if flags := p.flags(); len(flags) > 0 {
		notes = append(notes, "Flagged for the owner: "+ends(strings.Join(flags, "; "), room/4)+".\n")
	}
	notes = append(notes, fmt.Sprintf("`%s` last %s.", p.command, verdict(p.last)))
	if output := strings.TrimSpace(p.last.Output); output != "" {
		notes = append(notes, "Its output:\n"+ends(output, room))
	}
	return strings.Join(notes, "\n")
}

// ends keeps the beginning of a long text, and more of its end, where a test runner sums up.
func ends(text string, room int) string {
	if len(text) <= room {
		return text
	}
	return strings.ToValidUTF8(text[:room/3]+"\n[…]\n"+text[len(text)-room*2/3:], "")
}

// aimedTask returns the task with a file named in it, since guided work changes no other.
func (p *loop) aimedTask(r *shift.Run) (string, error) {
	if regexp.MustCompile(`\w\.[a-zA-Z]\w{0,4}\b`).MatchString(p.Task) {
		return p.Task, nil
	}
	files, err := p.files(r, func(file string) bool { return !trial.IsTest(file) && !strings.Contains(p.command, file) })
	if err != nil || len(files) == 0 {
		return p.Task, err
	}
	choice := struct {
		File string `json:"file"`
	}{files[0]}
	if len(files) > 1 {
		names, _ := json.Marshal(files)
		answer, err := r.Ask("file", feature.Question{
			System: filePrompt, MaxTokens: 100,
			Text:   fmt.Sprintf("Files:\n%s\n\n%s\n\nTask: %s", strings.Join(files, "\n"), ends(p.last.Output, 600), p.Task),
			Schema: fmt.Appendf(nil, `{"type":"object","properties":{"file":{"enum":%s}},"required":["file"]}`, names),
		})
		if err != nil {
			return "", err
		}
		if json.Unmarshal([]byte(answer), &choice) != nil || !slices.Contains(files, choice.File) {
			choice.File = files[0]
		}
	}
	return "In " + choice.File + ": " + p.Task, nil
}

// files is a step that lists some of the project's files. Those that the task, the condition or the last output speak of come first.
func (p *loop) files(r *shift.Run, wanted func(file string) bool) ([]string, error) {
	return shift.Step(r, "files", func(ctx context.Context) ([]string, error) {
		repo, err := p.bench.Repo(ctx)
		if err != nil {
			return nil, err
		}
		state := p.bench.Base
		if n := len(p.iterations); n > 0 {
			state = p.iterations[n-1].State
		}
		files, err := repo.Files(ctx, state)
		var first, rest []string
		said := p.Task + " " + p.Condition + " " + p.last.Output
		for _, file := range files {
			switch name := path.Base(file); {
			case !wanted(file) || trial.IsLitter(file) || strings.HasPrefix(file, "."):
			case strings.Contains(said, strings.TrimSuffix(name, path.Ext(name))):
				first = append(first, file)
			default:
				rest = append(rest, file)
			}
		}
		files = slices.Concat(first, rest)
		return files[:min(len(files), mostFiles)], err
	})
}
