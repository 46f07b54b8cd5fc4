package files

import (
	"cmp"
	"slices"
	"strings"
)

const tabWidth = 4

// An indentPair is a line's indentation as the model wrote it and as the file has it.
type indentPair struct{ written, actual string }

// reindented moves a hunk's new lines as its old lines had to move to match.
func (s *source) reindented(h hunk, m match) hunk {
	var pairs []indentPair
	var written []string
	// guide holds, for each new line, the index of the pair that it follows.
	guide := make([]int, len(h.lines))
	old, replaced := 0, -1
	for i, line := range h.lines {
		blank := strings.TrimSpace(line.text) == ""
		if !blank {
			written = append(written, line.text)
		}
		if line.kind == added {
			// A new line follows the line that it replaces, else the one above it.
			guide[i] = max(len(pairs)-1, 0)
			if replaced >= 0 && replaced < len(pairs) && !blank {
				guide[i], replaced = replaced, replaced+1
			}
			continue
		}
		if line.kind == kept {
			replaced = -1
		} else if replaced < 0 {
			replaced = len(pairs)
		}
		if !blank {
			pairs = append(pairs, indentPair{indentOf(line.text), indentOf(s.lines[m.line(old)])})
		}
		old++
	}
	shifted := func(p indentPair) bool { return p.written != p.actual }
	if !slices.ContainsFunc(pairs, shifted) {
		return h
	}
	// Text copied from its first word on lacks the first line's indentation alone.
	firstOnly := len(pairs) > 1 && pairs[0].written == "" && !slices.ContainsFunc(pairs[1:], shifted)
	style := indentStyle{pairs, width(indentStep(written)), indentStep(s.lines)}
	h.lines = slices.Clone(h.lines)
	for i, line := range h.lines {
		indent := indentOf(line.text)
		if line.kind == added && indent != line.text && (!firstOnly || indent == "" && guide[i] == 0) {
			h.lines[i].text = style.convert(indent, pairs[guide[i]]) + line.text[len(indent):]
		}
	}
	return h
}

type indentStyle struct {
	pairs       []indentPair
	writtenStep int
	actualStep  string
}

func (s indentStyle) convert(indent string, guide indentPair) string {
	if indent == guide.written {
		return guide.actual
	}
	for _, pair := range s.pairs {
		if pair.written == indent {
			return pair.actual
		}
	}
	deeper := width(indent) - width(guide.written)
	if s.writtenStep > 1 && s.actualStep != "" && deeper%s.writtenStep == 0 {
		deeper = deeper / s.writtenStep * width(s.actualStep)
	}
	columns := max(width(guide.actual)+deeper, 0)
	if strings.HasPrefix(cmp.Or(guide.actual, s.actualStep), "\t") {
		return strings.Repeat("\t", columns/tabWidth) + strings.Repeat(" ", columns%tabWidth)
	}
	return strings.Repeat(" ", columns)
}

// indentStep returns what lines most often add to the indentation of the line above.
func indentStep(lines []string) (step string) {
	counts, above, started := map[string]int{}, "", false
	for _, line := range lines {
		indent := indentOf(line)
		if indent == line {
			continue
		}
		if more, ok := strings.CutPrefix(indent, above); ok && more != "" && started {
			if counts[more]++; counts[more] > counts[step] {
				step = more
			}
		}
		above, started = indent, true
	}
	return step
}

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

func width(indent string) int { return len(indent) + (tabWidth-1)*strings.Count(indent, "\t") }
