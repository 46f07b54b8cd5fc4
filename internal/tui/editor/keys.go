package editor

func not(is func(cell) bool) func(cell) bool { return func(c cell) bool { return !is(c) } }

// Press acts on a key, by Bubble Tea's name for it. It reports false for a key that is not its own,
// and for up in the first row and down in the last.
func (e *Editor) Press(key string) bool {
	e.typing = false
	before, after := max(e.at-1, 0), min(e.at+1, len(e.draft))
	lineStart, lineEnd := e.back(e.at, not(cell.isBreak)), e.forth(e.at, not(cell.isBreak))
	wordStart := e.back(e.back(e.at, not(cell.isWord)), cell.isWord)
	wordEnd := e.forth(e.forth(e.at, not(cell.isWord)), cell.isWord)
	switch key {
	case "left", "ctrl+b":
		e.at = before
	case "right", "ctrl+f":
		e.at = after
	case "alt+left", "ctrl+left", "alt+b":
		e.at = wordStart
	case "alt+right", "ctrl+right", "alt+f":
		e.at = wordEnd
	case "home", "ctrl+a":
		e.at = lineStart
	case "end", "ctrl+e":
		e.at = lineEnd
	case "up", "ctrl+p":
		return e.climb(-1)
	case "down", "ctrl+n":
		return e.climb(1)
	case "shift+enter", "alt+enter", "ctrl+enter", "ctrl+j":
		e.Insert(Plain("\n"))
	case "backspace", "shift+backspace", "ctrl+h":
		e.replace(before, e.at, nil)
	case "delete", "ctrl+d":
		e.replace(e.at, after, nil)
	case "ctrl+w":
		e.kill(e.back(e.back(e.at, cell.isSpace), not(cell.isSpace)), e.at)
	case "alt+backspace", "ctrl+backspace":
		e.kill(wordStart, e.at)
	case "alt+d", "ctrl+delete":
		e.kill(e.at, wordEnd)
	case "ctrl+u":
		e.kill(min(lineStart, before), e.at)
	case "ctrl+k":
		e.kill(e.at, max(lineEnd, after))
	case "ctrl+y":
		e.Insert(e.killed)
	case "ctrl+t":
		if to := min(after, lineEnd); to-2 >= lineStart {
			e.replace(to-2, to, Draft{e.draft[to-1], e.draft[to-2]})
		}
	case "ctrl+_", "ctrl+/", "ctrl+-":
		if last := len(e.undo) - 1; last >= 0 {
			e.state, e.undo = e.undo[last], e.undo[:last]
		}
	default:
		return false
	}
	return true
}

func (e *Editor) kill(from, to int) {
	if from < to {
		e.killed = e.draft[from:to]
		e.replace(from, to, nil)
	}
}

// climb moves the cursor to the next row on the screen, as near to its column as it can.
func (e *Editor) climb(by int) bool {
	rows := e.wrap()
	row, column := e.locate(rows)
	if row += by; row < 0 || row >= len(rows) {
		return false
	}
	last := rows[row].to
	if row < len(rows)-1 {
		last--
	}
	for e.at = rows[row].from; e.at < last && e.draft[e.at].width <= column; e.at++ {
		column -= e.draft[e.at].width
	}
	return true
}
