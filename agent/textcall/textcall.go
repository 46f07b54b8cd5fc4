// Package textcall recovers the tool calls that a model wrote as text.
//
// A call is recovered when it is plainly one, and never when it is quoted or
// explained. Prose passes through as it streams; only what may be a call is
// held back. The result does not depend on where the stream was split, and the
// work is linear in the length of the reply.
package textcall

import (
	"strings"

	"github.com/oa/oa/models/chat"
)

// A Result is a whole reply, parted into prose and calls.
type Result struct {
	// Show is the prose that Write has not returned.
	Show string
	// Text is the whole reply without call markup. Where markup was taken out,
	// it is also trimmed of surrounding space.
	Text string
	// Calls have no IDs, and their Args may be broken JSON. A cut reply has none.
	Calls []chat.Call
	// Unfinished is set when a call was begun and not completed, or stood in a
	// cut reply. Such a call is neither returned nor shown.
	Unfinished bool
}

// A Filter reads one reply. It is not safe for concurrent use.
type Filter struct {
	known func(name string) bool

	reply strings.Builder
	// settled is how much of the reply has been judged, and retryAt the length
	// at which the rest is worth another look.
	settled, retryAt int
	quoting          quoting

	prose strings.Builder
	shown int
	// introAt is where the prose since the last call or example begins.
	introAt int
	// explaining is set once the reply has given a call as an example.
	explaining bool

	calls      []chat.Call
	unfinished bool
}

// NewFilter starts a reply. Text with no call marker counts as a call only when
// known accepts its name; a marked call is returned whatever its name.
func NewFilter(known func(name string) bool) *Filter {
	return &Filter{known: known}
}

// Parse reads a whole reply. Cut says that the token limit ended it.
func Parse(text string, cut bool, known func(name string) bool) Result {
	f := NewFilter(known)
	f.reply.WriteString(text)
	return f.Close(cut)
}

// Write takes the next piece of the reply and returns the prose that is now certain.
func (f *Filter) Write(piece string) (show string) {
	f.reply.WriteString(piece)
	if f.reply.Len() < f.retryAt {
		return ""
	}
	f.advance(streaming)
	// Held text is parsed again from its start, so a long stretch must grow by
	// a share of itself between tries for the total to stay linear.
	if held := f.reply.Len() - f.settled; held > 256 {
		f.retryAt = f.reply.Len() + held/2
	}
	return f.unshown()
}

// Close ends the reply. Cut says that the token limit ended it.
func (f *Filter) Close(cut bool) Result {
	if cut {
		f.advance(cutOff)
	} else {
		f.advance(ended)
	}
	result := Result{Show: f.unshown(), Text: f.prose.String(), Calls: f.calls, Unfinished: f.unfinished}
	if len(f.calls) > 0 || f.unfinished {
		result.Text = strings.TrimSpace(result.Text)
		if cut {
			result.Calls, result.Unfinished = nil, true
		}
	}
	return result
}

func (f *Filter) unshown() string {
	show := f.prose.String()[f.shown:]
	f.shown = f.prose.Len()
	return show
}

type progress int

const (
	streaming progress = iota
	ended
	cutOff
)

// advance judges the reply step by step. A step that looked past the end of a
// reply still streaming is void, so no verdict depends on a split.
func (f *Filter) advance(state progress) {
	c := &cursor{text: f.reply.String()}
	for f.settled < len(c.text) {
		c.at, c.starved = f.settled, false
		next := f.quoting
		found, verdict := f.candidate(c, state)
		if verdict == noCall {
			c.at = f.settled
			next.step(c)
		} else {
			next.pass(c.text[f.settled:c.at], verdict)
		}
		if c.starved && state == streaming {
			return
		}
		f.settle(c, found, verdict)
		f.quoting, f.settled = next, c.at
	}
}

func (f *Filter) settle(c *cursor, found series, verdict verdict) {
	if verdict != realCall {
		f.prose.WriteString(c.text[f.settled:c.at])
		if verdict == example {
			f.explaining, f.introAt = true, f.prose.Len()
		}
		return
	}
	f.calls = append(f.calls, found.calls...)
	f.unfinished = f.unfinished || found.unfinished
	if before := f.prose.String(); c.at < len(c.text) && before != "" && !isSpace(before[len(before)-1]) {
		f.prose.WriteByte('\n')
	}
	f.introAt = f.prose.Len()
}

// candidate reads and judges the calls that begin at the cursor, if any do.
func (f *Filter) candidate(c *cursor, state progress) (series, verdict) {
	if f.quoting.inCode() || strings.IndexByte("<[{`c", c.text[c.at]) < 0 {
		return series{}, noCall
	}
	p := parser{cursor: c, known: f.known, cut: state == cutOff}
	found, ok := p.series(!f.quoting.midLine)
	if !ok {
		return found, noCall
	}
	return found, f.judge(c, found)
}
