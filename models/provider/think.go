package provider

import "strings"

const (
	thinkOpen  = "<think>"
	thinkClose = "</think>"
	blanks     = " \t\r\n"
)

type thinkState int

const (
	atStart thinkState = iota
	inThought
	afterThought
	inAnswer
)

// thinkTags takes reasoning out of content where a server leaves it there.
// Only a tag that opens the reply counts, so an answer may quote one.
type thinkTags struct {
	state thinkState
	// blank is the white space so far at the start, and held may be the start of a tag.
	blank strings.Builder
	held  string
}

func (t *thinkTags) split(piece string) (reasoning, text string) {
	rest := t.held + piece
	t.held = ""
	if t.state == atStart {
		trimmed := strings.TrimLeft(rest, blanks)
		t.blank.WriteString(rest[:len(rest)-len(trimmed)])
		thought, opened := strings.CutPrefix(trimmed, thinkOpen)
		switch {
		case opened:
			t.state, rest = inThought, thought
		case strings.HasPrefix(thinkOpen, trimmed):
			t.held = trimmed
			return "", ""
		default:
			t.state, rest = inAnswer, t.blank.String()+trimmed
		}
	}
	if t.state == inThought {
		var closed bool
		if reasoning, rest, closed = strings.Cut(rest, thinkClose); !closed {
			if at := strings.LastIndexByte(reasoning, '<'); at >= 0 && strings.HasPrefix(thinkClose, reasoning[at:]) {
				reasoning, t.held = reasoning[:at], reasoning[at:]
			}
			return reasoning, ""
		}
		t.state = afterThought
	}
	if t.state == afterThought {
		if rest = strings.TrimLeft(rest, "\r\n"); rest != "" {
			t.state = inAnswer
		}
	}
	return reasoning, rest
}

// flush returns what was held back for a tag that never came.
func (t *thinkTags) flush() (reasoning, text string) {
	if t.state == atStart {
		return "", t.blank.String() + t.held
	}
	return t.held, ""
}

// splitUnopenedThought serves the templates that write the opening tag
// themselves, so that a reply holds only the closing one, on a line of its own.
func splitUnopenedThought(reply string) (reasoning, text string) {
	thought, answer, found := strings.Cut(reply, "\n"+thinkClose+"\n")
	if !found || strings.Contains(thought, thinkOpen) || strings.Count(thought, "```")%2 == 1 {
		return "", reply
	}
	return thought, strings.TrimLeft(answer, "\r\n")
}
