package research

import (
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"
	"text/template"

	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/dream/research/logbook"
	"github.com/oa/oa/dream/shift"
	"github.com/oa/oa/dream/trial"
	"github.com/oa/oa/internal/feature"
)

// prompts holds what the model is told, and the files that create and hooks write.
//
//go:embed prompts
var prompts embed.FS

// mostScope is how many files a brief lists.
const mostScope = 12

func render(name string, data any) (string, error) {
	t, err := template.ParseFS(prompts, "prompts/"+name)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	err = t.Execute(&text, data)
	return text.String(), err
}

func (s *study) brief(r *shift.Run) (Brief, error) {
	b := Brief{Experiment: s.e, Number: s.next, Place: s.place(), Notes: s.Notes, Ideas: untried(s.Ideas, s.e.Runs), Steer: strings.Join(s.steer, "\n")}
	var err error
	b.Scope, err = shift.Step(r, "scope", func(ctx context.Context) ([]string, error) {
		tree, err := s.bench.Tree(ctx)
		if err != nil {
			return nil, err
		}
		files, err := tree.Repo().Files(ctx, tree.Head())
		script, _ := s.Folder.Text(logbook.BenchmarkFile)
		return s.scope(files, script), err
	})
	return b, err
}

// scope returns the files that the notes put in scope. With none, it ranks the sources by whether the notes or the benchmark speak of them.
func (s *study) scope(files []string, script string) []string {
	declared, protected := listed(s.Notes, inScope), s.guard().Protected
	var chosen, named, rest []string
	for _, file := range files {
		local, inside := strings.CutPrefix(file, strings.TrimPrefix(s.Folder.Sub+"/", "/"))
		switch ending := path.Ext(file); {
		case !inside || logbook.IsOwn(file) || matches(protected, file):
		case matches(declared, local):
			chosen = append(chosen, local)
		case trial.IsTest(file) || judges(file) || file[0] == '.' || slices.Contains([]string{".md", ".lock", ".sum", ".mod", ".png", ".jpg"}, ending):
		case strings.Contains(s.Notes+s.e.Name+script, strings.TrimSuffix(path.Base(file), ending)):
			named = append(named, local)
		default:
			rest = append(rest, local)
		}
	}
	if len(chosen) == 0 {
		chosen = slices.Concat(named, rest)
	}
	return chosen[:min(len(chosen), mostScope)]
}

// Propose has the model carry out an idea in the worktree. With "" it takes the owner's next, or has the model think of one.
func Propose(r *shift.Run, b Brief, idea string) (Proposal, error) {
	model, err := r.Model("model")
	if err != nil {
		return Proposal{}, err
	}
	if idea == "" && len(b.Ideas) > 0 {
		idea = b.Ideas[0]
	}
	b.Direction = cmp.Or(b.Direction, logbook.Lower)
	t := desk.Turn{Place: b.Place, Label: fmt.Sprintf("%s, run %d", r.Shift().Name(), b.Number)}
	if model.Guided {
		var file string
		if file, idea, err = aim(r, b, idea, model); err != nil || idea == "" {
			return Proposal{Description: "no new idea"}, err
		}
		// Such a model is led by the task's own words, and any others would be read as further orders.
		t.Task = "Change " + file + ": " + idea
	} else {
		room := min(model.Window/2, 12000)
		t.Input = strings.Join(slices.DeleteFunc([]string{head(b.Notes, room), history(b.Experiment, room, true)}, func(s string) bool { return s == "" }), "\n\n")
		b.Steer = head(b.Steer, max(room, 2000))
		if t.Task, err = render("change.md", struct {
			Brief
			Idea, Standing string
		}{b, idea, standing(b.Experiment)}); err != nil {
			return Proposal{}, err
		}
	}
	result, err := r.Turn("change", t)
	if model.Guided {
		return Proposal{Description: idea}, err
	}
	first, _, _ := strings.Cut(strings.TrimSpace(result.Answer), "\n")
	return Proposal{Description: cmp.Or(idea, strings.Trim(first, "#* "), result.Error), Hypothesis: result.Answer}, err
}

// aim chooses a file and an idea for a model that calls no tools. The idea is "" if it has none that is new.
func aim(r *shift.Run, b Brief, idea string, model desk.Model) (file, _ string, err error) {
	if len(b.Scope) == 0 {
		return "", "", fmt.Errorf("%w: list the files to change under \"## Files in Scope\" in %s", ErrNoIdea, logbook.NotesFile)
	}
	if i := slices.IndexFunc(b.Scope, func(file string) bool { return strings.Contains(idea+" "+b.Steer, path.Base(file)) }); i >= 0 {
		file = b.Scope[i]
	} else if file, err = chooseFile(r, b, idea); err != nil {
		return "", "", err
	}
	if idea != "" {
		return file, idea, nil
	}
	source, err := shift.Step(r, "source", func(context.Context) (string, error) {
		text, _ := logbook.Folder{Project: b.Place.Dir}.Text(file)
		return head(text, min(model.Window, 4000)), nil
	})
	if err != nil {
		return "", "", err
	}
	b.Steer = head(b.Steer, 500)
	question, err := render("idea.md", struct {
		Brief
		File, Source, History string
	}{b, file, source, history(b.Experiment, 700, false)})
	if err != nil {
		return "", "", err
	}
	idea, err = askFor(r, "change", question, `{"type":"string","maxLength":200}`)
	idea = shift.OneLine(idea, longestDescription)
	tried := 0
	for _, run := range b.Runs {
		if strings.EqualFold(run.Description, idea) {
			tried++
		}
	}
	// A second go at an idea is fair, since such a model often spoils the first.
	if tried > 1 {
		idea = ""
	}
	return file, idea, err
}

// chooseFile asks which file an idea is about. With no idea, the likeliest files take turns.
func chooseFile(r *shift.Run, b Brief, idea string) (string, error) {
	if idea == "" || len(b.Scope) == 1 {
		return b.Scope[max(len(b.Runs)-1, 0)%min(len(b.Scope), 3)], nil
	}
	question, err := render("file.md", struct {
		Scope []string
		Idea  string
	}{b.Scope, idea})
	if err != nil {
		return "", err
	}
	names, _ := json.Marshal(b.Scope)
	file, err := askFor(r, "file", question, fmt.Sprintf(`{"enum":%s}`, names))
	return b.Scope[max(slices.Index(b.Scope, file), 0)], err
}

// askFor returns one member of the answer, or "". A lone failure costs a try and not the night: the shift ends at several in a row.
func askFor(r *shift.Run, member, question, schema string) (string, error) {
	answer, err := r.Ask("ask "+member, feature.Question{
		Text: question, MaxTokens: 150, Schema: fmt.Appendf(nil, `{"type":"object","properties":{%q:%s},"required":[%[1]q]}`, member, schema),
	})
	if shift.Halted(err) {
		return "", err
	}
	var members map[string]string
	if start, end := strings.Index(answer, "{"), strings.LastIndex(answer, "}"); start >= 0 && start < end {
		_ = json.Unmarshal([]byte(answer[start:end+1]), &members)
	}
	return members[member], nil
}

// history lists the latest runs that fit in so many bytes.
func history(e logbook.Experiment, room int, full bool) string {
	var lines []string
	for i, run := range slices.Backward(e.Runs) {
		line := fmt.Sprintf("- %s (%s)", run.Description, run.Status)
		if full {
			line = "- " + describe(e.Header, run)
		}
		if full && i == len(e.Runs)-1 && run.Output != "" {
			line += "\n" + tail(run.Output, room/3)
		}
		if room -= len(line); room < 0 {
			break
		}
		if full || run.Site == nil {
			lines = append(lines, line)
		}
	}
	if len(lines) == 0 {
		return ""
	}
	slices.Reverse(lines)
	return "Tried so far:\n" + strings.Join(lines, "\n")
}
