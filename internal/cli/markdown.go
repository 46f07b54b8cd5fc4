package cli

import (
	"fmt"
	"strings"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/internal/api"
)

// A document is a conversation on its way to Markdown.
type document struct {
	blocks []string
	// settled counts the blocks that no retry can void.
	settled int
	speaker string
	calls   map[string]agent.Event
}

// markdownOf writes what the user saw: no note to the model, no reasoning and no attempt that was voided.
func markdownOf(log api.Log) string {
	d := &document{calls: map[string]agent.Event{}}
	d.add("", "# "+log.Title, fmt.Sprintf("Conversation `%s` in `%s`, begun %s.", log.ID, log.Project, log.Created.Local().Format(minuteFormat)))
	for _, e := range log.Events {
		d.take(e)
	}
	return strings.Join(d.blocks, "\n\n") + "\n"
}

func (d *document) take(e agent.Event) {
	switch e.Type {
	case agent.EventUser:
		d.add("You", indent(e.Said(), "> "))
	case agent.EventText:
		d.add("oa")
		if text := strings.TrimSpace(e.Said()); text != "" {
			d.blocks = append(d.blocks, closeFence(text))
		}
	case agent.EventNotice:
		// One that no turn has numbered stands for turns whose events were deleted.
		if e.Seq == 0 {
			d.add("", e.Said())
		}
	case agent.EventRetry:
		d.blocks = d.blocks[:d.settled]
	case agent.EventToolCall:
		d.calls[e.ID] = e
	case agent.EventToolResult:
		d.add("oa", callBlocks(d.calls[e.ID], e)...)
	case agent.EventDone:
		if d.settled = len(d.blocks); e.Status != history.Complete {
			d.add("oa", fmt.Sprintf("**Not finished** (%s): %s", e.Status, e.Error))
		}
	default:
	}
}

func (d *document) add(speaker string, blocks ...string) {
	if speaker != d.speaker {
		d.speaker, blocks = speaker, append([]string{"## " + speaker}, blocks...)
	}
	if len(blocks) > 0 {
		d.blocks = append(d.blocks, blocks...)
		d.settled = len(d.blocks)
	}
}

func callBlocks(call, result agent.Event) []string {
	title := "**" + result.Name + "**"
	if result.OK != nil && !*result.OK {
		title += " (failed)"
	}
	if result.Diff != "" {
		return []string{title, fenced("diff", result.Diff)}
	}
	blocks := []string{title}
	if args := spellOut(call.Args); args != "" {
		blocks = append(blocks, fenced("yaml", args))
	}
	if result.Output != nil && *result.Output != "" {
		blocks = append(blocks, fenced("text", *result.Output))
	}
	return blocks
}

func fenced(language, text string) string {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence + language + "\n" + strings.TrimRight(text, "\n") + "\n" + fence
}

// closeFence keeps a reply that was stopped inside a code block from swallowing the rest of the document.
func closeFence(text string) string {
	open := ""
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		fence := line[:len(line)-len(strings.TrimLeft(line, "`~"))]
		switch {
		case len(fence) < 3:
		case open == "" && !strings.Contains(line[len(fence):], "`"):
			open = fence
		case open != "" && fence == line && strings.HasPrefix(fence, open):
			open = ""
		}
	}
	return strings.TrimSuffix(text+"\n"+open, "\n")
}
