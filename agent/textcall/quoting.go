package textcall

import "strings"

// quoting follows the Markdown and the quotation marks around the cursor.
type quoting struct {
	// midLine is set once the line has more than space.
	midLine bool
	indent  int
	// afterBlank is set on the first line of any paragraph but the first.
	afterBlank, started bool
	// quotedLine marks a block quote or indented code.
	quotedLine bool
	// fence is the run of backticks or tildes that opened the current block.
	fence string
	// endTag closes the current <think>, <tool_response> or <pre>.
	endTag string
	// ticks is the length of the run that opened the current inline code.
	ticks int
	// endQuote closes the current quotation.
	endQuote string
}

func (q *quoting) inCode() bool {
	indented := !q.midLine && q.afterBlank && q.indent >= 4
	return q.fence != "" || q.endTag != "" || q.ticks > 0 || q.quotedLine || indented
}

// pass notes a stretch that the parser has read.
func (q *quoting) pass(text string, verdict verdict) {
	trailing := text[len(strings.TrimRight(text, " \t\r\n")):]
	q.started, q.afterBlank, q.indent = true, false, 0
	q.midLine = verdict != realCall && !strings.Contains(trailing, "\n")
}

// step moves past at least one byte of prose.
func (q *quoting) step(c *cursor) {
	switch b := c.peek(); {
	case b == '\n':
		c.at++
		q.endLine()
	case q.midLine && (isWord(b) || b == ' '):
		// Plain words mean nothing here, so the run may end wherever the text does.
		for c.at < len(c.text) && (isWord(c.text[c.at]) || c.text[c.at] == ' ') {
			c.at++
		}
	case isSpace(b):
		if c.at++; b == '\t' {
			q.indent += 4
		} else {
			q.indent++
		}
	case !q.midLine:
		q.quotedLine = q.afterBlank && q.indent >= 4 || b == '>'
		q.midLine, q.started = true, true
		if !q.block(c) {
			q.inline(c)
		}
	default:
		q.inline(c)
	}
}

func (q *quoting) endLine() {
	blank := !q.midLine
	// A stray mark must not hide every later call: none outlives its
	// paragraph, and an apostrophe not even its line.
	if blank || q.endQuote == "'" {
		q.endQuote = ""
	}
	if blank {
		q.ticks = 0
	}
	q.afterBlank = q.started && (blank || q.afterBlank && q.indent >= 4)
	q.midLine, q.quotedLine, q.indent = false, false, 0
}

// block reads a fence or a tag at the start of a line.
func (q *quoting) block(c *cursor) bool {
	if q.endTag != "" {
		return false
	}
	if mark := c.peek(); c.has("```") || c.has("~~~") {
		run := c.span(func(b byte) bool { return b == mark })
		c.skipAny(" \t\r")
		if q.fence == "" {
			q.fence = run
		} else if strings.HasPrefix(run, q.fence) && (c.done() || c.peek() == '\n') {
			q.fence = ""
		}
		return true
	}
	for _, tag := range [...]string{"think>", "tool_response>", "tool_result>", "pre>", "code>", "blockquote>"} {
		if q.fence == "" && c.peek() == '<' && c.take("<"+tag) {
			q.endTag = "</" + tag
			return true
		}
	}
	return false
}

func (q *quoting) inline(c *cursor) {
	switch b := c.peek(); {
	case q.endTag != "" && c.take(q.endTag):
		q.endTag, q.midLine = "", false
	case q.fence != "" || q.endTag != "" || q.quotedLine:
		c.at++
	case b == '`':
		if run := len(c.span(func(b byte) bool { return b == '`' })); q.ticks == 0 {
			q.ticks = run
		} else if run == q.ticks {
			q.ticks = 0
		}
	case q.ticks > 0 || isWord(b):
		c.at++
	case c.take(`\"`), c.take(`\\`):
	default:
		q.quotation(c)
	}
}

func (q *quoting) quotation(c *cursor) {
	afterWord := c.at > 0 && isWord(c.text[c.at-1])
	switch {
	case q.endQuote != "":
		if !c.take(q.endQuote) {
			c.at++
		} else if q.endQuote != "'" || !isWord(c.peek()) {
			q.endQuote = ""
		}
		return
	case afterWord:
	default:
		for _, pair := range [...][2]string{{`"`, `"`}, {"'", "'"}, {"“", "”"}, {"‘", "’"}, {"«", "»"}, {"「", "」"}} {
			if c.take(pair[0]) {
				q.endQuote = pair[1]
				return
			}
		}
	}
	c.at++
}
