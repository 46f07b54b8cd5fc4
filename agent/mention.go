package agent

import (
	"context"
	"encoding/json"
	"os"
	"slices"
	"strings"

	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/agent/task"
	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/assets"
	"github.com/oa/oa/internal/media"
)

// leastMention is the fewest bytes of a long file that are worth showing.
const leastMention = 300

// attachMentions shows the model the files that messages name with @, as far as the gate lets it read them unasked,
// and the transcripts of the recordings. Together they get the room of one result.
func (t *turn) attachMentions(messages []history.Entry) error {
	if t.Env.Sealed {
		return nil
	}
	names, missing := mentioned(t.Env, messages)
	for _, name := range missing {
		t.emitText(EventNotice, "@"+name+" is not attached: there is no such file or folder.")
	}
	if t.style == guidedStyle {
		// The guide reads the files that a task names.
		names = slices.DeleteFunc(names, func(name string) bool { return !media.IsRecording(name) })
	}
	var notes []history.Entry
	for _, name := range names {
		if len(notes) >= max(t.Env.Limit/leastMention, 1) {
			t.emitText(EventNotice, "There is no room for @"+name+" in this message; the model can read it.")
			continue
		}
		read := t.readMention(name)
		if t.ctx.Err() != nil {
			return context.Cause(t.ctx)
		}
		if read.Failed {
			reason, _, _ := strings.Cut(strings.TrimSpace(read.Output), "\n")
			if read.Tool == transcribeFile && read.Err != nil {
				// The output begins with the words so far.
				reason = t.Redact(read.Err.Error())
			}
			t.emitText(EventNotice, "@"+name+" is not attached. "+reason)
			continue
		}
		notes = append(notes, history.Entry{Kind: history.Note, Text: read.Output, Attached: t.Redact(name)})
	}
	if len(notes) == 0 {
		return nil
	}
	share := fairShare(notes, t.Env.Limit)
	var attached []string
	for i, note := range notes {
		text, err := t.agent.history.Clip(t.conv.ID, note.Text, share)
		if err != nil {
			return err
		}
		if text != note.Text {
			t.emitText(EventNotice, "There is room for only a part of @"+note.Attached+" in this message; the model can read the rest.")
		} else {
			attached = append(attached, "@"+note.Attached)
		}
		prompt := "mention"
		if media.IsRecording(note.Attached) {
			prompt = "mention-recording"
		}
		notes[i].Text = assets.Prompt(prompt, "name", note.Attached, "text", text)
	}
	if len(attached) > 0 {
		t.emitText(EventNotice, "Attached "+strings.Join(attached, ", ")+".")
	}
	notes[0].Exposure = t.Exposure.TakeUnsaved()
	return t.conv.Append(notes...)
}

const transcribeFile = "transcribe_file"

func (t *turn) readMention(name string) Outcome {
	args, _ := json.Marshal(map[string]string{"path": name})
	if info, _ := stat(t.Env, name); info != nil && info.IsDir() {
		return t.agent.RunTool(t.ctx, t.Site, "list_directory", string(args))
	}
	if !media.IsRecording(name) {
		return t.agent.RunTool(t.ctx, t.Site, "file_read", string(args))
	}
	// A dropped recording seldom lies in the project, and a guided model would never ask for it.
	call, _, err := t.agent.prepare(t.Site, transcribeFile, string(args))
	if err == nil {
		err = t.permit(call)
	}
	// The question was about no reply's calls, so none is to be skipped.
	if t.redirected = false; err != nil {
		return failure(t.Site, call, err)
	}
	t.emitText(EventNotice, "Transcribing @"+name+".")
	t.Model.Yield()
	return t.agent.execute(t.ctx, t.Site, call, newCallID(), "")
}

// MentionedFiles returns the names after an @ in a message that are on disk, without those that came with a paste.
func MentionedFiles(env *tool.Env, text string, pasted []string) []string {
	names, _ := mentioned(env, []history.Entry{{Text: text, Pasted: pasted}})
	return names
}

// fairShare returns the most bytes of each text with which all fit a room. Short ones leave theirs to the others.
func fairShare(notes []history.Entry, room int) int {
	bySize := slices.SortedFunc(slices.Values(notes), func(a, b history.Entry) int { return len(a.Text) - len(b.Text) })
	for len(bySize) > 1 && len(bySize[0].Text) <= room/len(bySize) {
		room, bySize = room-len(bySize[0].Text), bySize[1:]
	}
	return room / len(bySize)
}

// mentioned returns the typed @ words that name something on disk, and those that were plainly meant to.
func mentioned(env *tool.Env, messages []history.Entry) (names, missing []string) {
	exists := func(name string) bool {
		_, err := stat(env, name)
		return name != "" && err == nil
	}
	for _, message := range messages {
		pasted := map[string]bool{}
		for _, word := range message.Pasted {
			pasted[word] = true
		}
		for _, word := range task.Mentions(task.Typed(message.Text)) {
			if pasted[word] {
				continue
			}
			if !exists(word) {
				word = strings.TrimRight(word, `.,;:!?)'"`)
			}
			switch folder, _, nested := strings.Cut(word, "/"); {
			case slices.Contains(names, word), slices.Contains(missing, word):
			case exists(word):
				names = append(names, word)
			case task.MeansFile(word), media.IsRecording(word), nested && exists(folder):
				missing = append(missing, word)
			}
		}
	}
	return names, missing
}

// pastedIn returns a message's pasted words as they stand in its stored text.
func (t *turn) pastedIn(m Message) (words []string) {
	for _, word := range m.Pasted {
		words = append(words, t.Redact(word))
	}
	return words
}

func stat(env *tool.Env, name string) (os.FileInfo, error) {
	path, err := env.Resolve(name)
	if err != nil {
		return nil, err
	}
	return os.Stat(path)
}
