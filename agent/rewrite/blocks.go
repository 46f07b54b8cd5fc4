package rewrite

import (
	"strings"
)

// A span is the lines from start up to, not including, end.
type span struct{ start, end int }

func (s span) len() int            { return s.end - s.start }
func (s span) holds(line int) bool { return s.start <= line && line < s.end }

// A document is a file's lines, whose blocks are told from indentation alone,
// so that it works for any language and for files that do not parse.
type document []string

func split(text string) document {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

func (d document) text(s span) string {
	if s.len() == 0 {
		return ""
	}
	return strings.Join(d[s.start:s.end], "\n") + "\n"
}

func blank(line string) bool { return strings.TrimSpace(line) == "" }

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

func hasPrefix(line string, prefixes ...string) bool {
	line = strings.TrimSpace(line)
	for _, prefix := range prefixes {
		if strings.HasPrefix(line, prefix) {
			return true
		}
	}
	return false
}

func isComment(line string) bool {
	return hasPrefix(line, "#", "//", "/*", "* ", "*/", "--", ";", `"""`, "<!--")
}

func isCloser(line string) bool {
	word := strings.TrimSpace(line)
	return hasPrefix(line, "}", ")", "]", "</") || word == "end" || word == "fi" || word == "done" || word == "esac"
}

// isHeading recognises a section title of Markdown, INI or TOML.
func isHeading(line string) bool {
	return strings.HasPrefix(line, "[") && strings.HasSuffix(strings.TrimSpace(line), "]") ||
		strings.HasPrefix(line, "#") && strings.HasPrefix(strings.TrimLeft(line, "#"), " ")
}

// parent returns the line that opens the block round a line, or -1.
func (d document) parent(line int) int {
	depth := len(indentOf(d[line]))
	for i := line - 1; i >= 0 && depth > 0; i-- {
		if !blank(d[i]) && !isCloser(d[i]) && len(indentOf(d[i])) < depth && strings.TrimSpace(d[i]) != "{" {
			return i
		}
	}
	return -1
}

// inFunction reports whether a line is in the body of a function or of a statement with a condition.
func (d document) inFunction(line int) bool {
	for up := d.parent(line); up >= 0; up = d.parent(up) {
		if strings.Contains(d[up], ")") {
			return true
		}
	}
	return false
}

// block returns a line with all that it opens and closes.
func (d document) block(line int) span {
	depth := len(indentOf(d[line]))
	s := span{line, line + 1}
	for i := line + 1; i < len(d); i++ {
		switch indent := len(indentOf(d[i])); {
		case blank(d[i]):
			continue
		case indent > depth, indent == depth && strings.TrimSpace(d[i]) == "{", indent == depth && s.len() > 1 && isCloser(d[i]):
			s.end = i + 1
		default:
			return s
		}
	}
	return s
}

// withComments extends a block upwards over its comments and decorators.
func (d document) withComments(s span) span {
	for s.start > 0 && s.len() < maxUnit && (isComment(d[s.start-1]) || hasPrefix(d[s.start-1], "@")) {
		s.start--
	}
	return s
}

const (
	// maxUnit is the most lines that a weak model copies without slips.
	maxUnit = 24
	// maxParagraph is the same for lines that look alike, and margin what stands round one of them otherwise.
	maxParagraph = 12
	margin       = 2
)

// unit returns the largest whole thing round a line that is still short: a
// function, a section, a paragraph, else a few neighbours.
func (d document) unit(line int) span {
	top := line
	for top+1 < len(d) && top < line+maxParagraph && isComment(d[top]) && !blank(d[top+1]) {
		top++
	}
	if d.block(top).len() == 1 {
		top = line
	}
	for up := d.parent(top); up >= 0 && d.block(up).len() <= maxUnit && !isContainer(d[up]); up = d.parent(top) {
		top = up
	}
	if block := d.block(top); block.len() > 1 && block.len() <= maxUnit {
		block = d.withComments(block)
		return span{min(block.start, line), block.end}
	}
	paragraph := d.paragraph(line, len(d))
	if paragraph.len() > maxParagraph {
		return d.paragraph(line, margin)
	}
	if next := paragraph.end + 1; paragraph.len() == 1 && isHeading(d[line]) && next < len(d) && !isHeading(d[next]) {
		paragraph.end = d.paragraph(next, maxParagraph).end
	}
	return paragraph
}

// withNeighbours extends a unit over the one before it and the one after, where those are short.
func (d document) withNeighbours(s span) span {
	before, after := s.start-1, s.end
	for before >= 0 && (blank(d[before]) || isCloser(d[before])) {
		before--
	}
	for after < len(d) && blank(d[after]) {
		after++
	}
	if before >= 0 && d.unit(before).len() <= maxParagraph {
		s.start = min(s.start, d.unit(before).start)
	}
	if after < len(d) && d.unit(after).len() <= maxParagraph {
		s.end = max(s.end, d.unit(after).end)
	}
	return s
}

// isContainer recognises a block whose members are units of their own.
func isContainer(line string) bool {
	return hasPrefix(line, "class ", "public class ", "export class ", "impl ", "module ", "namespace ")
}

// paragraph returns the lines round one, up to a blank line or reach lines on each side.
func (d document) paragraph(line, reach int) span {
	s := span{line, line + 1}
	for s.start > 0 && line-s.start < reach && !blank(d[s.start-1]) {
		s.start--
	}
	for s.end < len(d) && s.end-line <= reach && !blank(d[s.end]) {
		s.end++
	}
	return s
}

// outline returns the lines that a line stands under: its blocks' openers and its section's title.
func (d document) outline(line int) []int {
	var above []int
	for up := d.parent(line); up >= 0; up = d.parent(up) {
		above, line = append(above, up), up
	}
	for i := line - 1; i >= 0 && line-i < 10*maxUnit; i-- {
		if isHeading(d[i]) {
			return append(above, i)
		}
	}
	return above
}
