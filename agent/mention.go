package agent

import (
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/agent/task"
	"github.com/oa/oa/assets"
)

var mention = regexp.MustCompile(`(?:^|[\s(])@(?:"([^"\n]+)"|(\S+))`)

// attachMentions shows the model the files that messages name with @, as far as the gate lets it read them unasked.
func (t *turn) attachMentions(messages []history.Entry) error {
	if t.style == guidedStyle {
		// The guide reads the files that a task names.
		return nil
	}
	var shown []string
	room := t.Env.Limit
	for _, name := range t.mentioned(messages) {
		if room <= 0 {
			t.emitText(EventNotice, "There is no room for @"+name+" in this message; the model can read it.")
			continue
		}
		reader := "file_read"
		if info, _ := t.stat(name); info != nil && info.IsDir() {
			reader = "list_directory"
		}
		args, _ := json.Marshal(map[string]string{"path": name})
		read := t.agent.RunTool(t.ctx, t.Site, reader, string(args))
		if read.Failed {
			t.emitText(EventNotice, "@"+name+" is not attached. "+history.Title(read.Output))
			continue
		}
		room -= len(read.Output)
		shown = append(shown, assets.Prompt("mention", "name", name, "text", read.Output))
	}
	return t.tellIfAny(strings.Join(shown, "\n\n"))
}

// mentioned returns the @ words that name something on disk, which leaves out handles and decorators.
func (t *turn) mentioned(messages []history.Entry) []string {
	var names []string
	for _, message := range messages {
		for _, match := range mention.FindAllStringSubmatch(task.Typed(message.Text), -1) {
			candidates := []string{match[1] + match[2], strings.TrimRight(match[2], `.,;:!?)'"`)}
			at := slices.IndexFunc(candidates, func(name string) bool {
				_, err := t.stat(name)
				return name != "" && err == nil
			})
			if at >= 0 && !slices.Contains(names, candidates[at]) {
				names = append(names, candidates[at])
			}
		}
	}
	return names
}

func (t *turn) stat(name string) (os.FileInfo, error) {
	path, err := t.Env.Resolve(name)
	if err != nil {
		return nil, err
	}
	return os.Stat(path)
}
