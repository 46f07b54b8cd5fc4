package guide

import (
	"github.com/oa/oa/agent/task"
	"github.com/oa/oa/assets"
)

type memoryArgs struct {
	Topic   string `json:"topic"`
	Content string `json:"content,omitempty"`
	Scope   string `json:"scope,omitempty"`
}

// tendMemory obeys an order to remember or forget, and returns what is left of the request.
// The user's own words are stored, since a weak model's would be worse.
func (g *guide) tendMemory(request string) (rest string, err error) {
	if about, ok := task.ToForget(request); ok {
		return "", g.callMemory("memory_forget", memoryArgs{Topic: about}, "I will forget that.")
	}
	memo, ok := task.ToRemember(request)
	if !ok {
		return request, nil
	}
	args := memoryArgs{Topic: task.Topic(memo.Fact), Content: memo.Fact}
	if memo.Personal {
		args.Scope = "owner"
	}
	if len(g.done.Files) > 0 {
		// The fact was stored before the interruption.
		return memo.Rest, nil
	}
	return memo.Rest, g.callMemory("memory_write", args, "I will remember that.")
}

func (g *guide) callMemory(name string, args memoryArgs, said string) error {
	result, err := g.Call(name, encode(args), said)
	if err == nil && result.Failed {
		return giveUpf("%s", result.Output)
	}
	g.report = append(g.report, result.Output)
	return err
}

// hasNotes reports whether facts or summaries came with the task. A guided model is given only those that fit it closely.
func (g *guide) hasNotes() bool {
	return g.Noted(assets.Prompt("memory-facts")) || g.Noted(assets.Prompt("context-restored"))
}

func (g *guide) answerFromNotes() (string, error) {
	if task.AboutTheUser(g.text) {
		// The model would answer "I live in Lisbon". Told this for any other question, it recites the notes.
		return g.Answer(assets.Prompt("guide-from-own-notes", "task", repeated(g.text)))
	}
	return g.Answer(assets.Prompt("guide-from-notes", "task", repeated(g.text)))
}
