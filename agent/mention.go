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

// leastMention is the fewest bytes of a long file that are worth showing.
const leastMention = 300

// attachMentions shows the model the files that messages name with @, as far as the gate lets it read them unasked.
// Together they get the room of one result.
func (t *turn) attachMentions(messages []history.Entry) error {
	if t.style == guidedStyle {
		// The guide reads the files that a task names.
		return nil
	}
	var notes []history.Entry
	for _, name := range t.mentioned(messages) {
		if len(notes) >= max(t.Env.Limit/leastMention, 1) {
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
		notes = append(notes, history.Entry{Kind: history.Note, Text: read.Output, Attached: t.Redact(name)})
	}
	if len(notes) == 0 {
		return nil
	}
	share := fairShare(notes, t.Env.Limit)
	for i, note := range notes {
		text, err := t.agent.history.Clip(t.conv.ID, note.Text, share)
		if err != nil {
			return err
		}
		if text != note.Text {
			t.emitText(EventNotice, "There is room for only a part of @"+note.Attached+" in this message; the model can read the rest.")
		}
		notes[i].Text = assets.Prompt("mention", "name", note.Attached, "text", text)
	}
	return t.conv.Append(notes...)
}

// fairShare returns the most bytes of each text with which all fit a room. Short ones leave theirs to the others.
func fairShare(notes []history.Entry, room int) int {
	bySize := slices.SortedFunc(slices.Values(notes), func(a, b history.Entry) int { return len(a.Text) - len(b.Text) })
	for len(bySize) > 1 && len(bySize[0].Text) <= room/len(bySize) {
		room, bySize = room-len(bySize[0].Text), bySize[1:]
	}
	return room / len(bySize)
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
