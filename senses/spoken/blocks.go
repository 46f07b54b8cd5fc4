package spoken

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
)

// Prose that breaks between these columns, with no stop, was most likely wrapped there.
const (
	narrowestWrap = 60
	widestWrap    = 120
)

// A line is what is known of the current line of Markdown.
type line struct {
	indent, width int
	// words counts those after the marks of quotations, lists and headings.
	words int
	first string
	// marked is set for a heading or an item of a list, and skipped for a line that is not prose.
	marked, skipped bool
	piped           bool
}

func (l *line) space(r rune) {
	columns := 1
	if r == '\t' {
		columns = 4
	}
	if l.indent == l.width {
		l.indent += columns
	}
	l.width += columns
}

type blockKind int

const (
	prose blockKind = iota
	fenced
	indented
	table
)

// A block is a run of lines that is summarised.
type block struct {
	kind            blockKind
	fence, language string
	// opening is set while the line of the first fence is read.
	opening    bool
	lines, end int
}

var (
	fence      = regexp.MustCompile("^(```+|~~~+|\\$\\$)([^`$]*)$")
	itemNumber = regexp.MustCompile(`^\d{1,3}[.)]$`)
	definition = regexp.MustCompile(`^\[[^\]^]+\]:$`)
)

func (s *Splitter) lineWord(word string) {
	l := &s.line
	if l.words == 0 {
		if word = strings.TrimLeft(word, ">"); word == "" || s.begin(word) {
			return
		}
		l.first = word
	}
	l.words++
	l.piped = l.piped || strings.Contains(word, "|") && s.phrase.ticks == 0 && !strings.Contains(word, "`")
	switch {
	case s.block.kind != prose:
		if s.block.end = s.at; s.block.opening {
			s.block.language = cmp.Or(s.block.language, word)
		}
	case !l.skipped:
		s.addWord(word)
	}
}

// begin reads a line's first word, and reports whether that is only a mark in front of it.
func (s *Splitter) begin(word string) (mark bool) {
	l := &s.line
	opens := fence.FindStringSubmatch(word)
	bullet := len(word) == 1 && only(word, "-+*") || word == "•"
	heading := only(word, "#")
	if s.block.kind == fenced || s.block.kind == indented && l.indent >= 4 || s.block.kind == table && opens == nil && !heading && !bullet {
		return false
	}
	s.endBlock()
	if s.afterBlank && l.indent == 0 && !l.marked {
		s.inList = false
	}
	switch {
	case opens != nil:
		s.endPhrase(".")
		s.block = block{kind: fenced, fence: opens[1], language: opens[2], opening: true, end: s.at}
		return true
	case l.indent >= 4 && s.afterBlank && !s.inList && !l.marked && !bullet:
		s.block = block{kind: indented}
	case word[0] == '|':
		s.endPhrase(".")
		s.block = block{kind: table}
	case bullet, heading, l.marked && (word == "[" || word == "]" || strings.EqualFold(word, "[x]")):
		s.endPhrase(".")
		l.marked, s.inList = true, !heading
		return true
	case itemNumber.MatchString(word) && !l.marked:
		s.endPhrase(".")
		l.marked, s.inList = true, true
		s.phrase.words, s.phrase.end = []string{word[:len(word)-1] + ","}, s.at
		return true
	case only(word, "-=_*:|") && len(word) > 1, definition.MatchString(word):
		l.skipped = true
	}
	return false
}

func (s *Splitter) endLine() {
	l, b := s.line, &s.block
	s.line, s.afterBlank = line{}, l.words == 0 && !l.marked
	switch {
	case b.opening:
		b.opening = false
	case b.kind == fenced && l.words == 1 && strings.HasPrefix(l.first, b.fence) && only(l.first, b.fence[:1]):
		s.endBlock()
	case b.kind == table && l.words == 0:
		s.endBlock()
	case b.kind != prose:
		b.lines += min(1, l.words)
	case l.skipped && l.piped:
		// That was the rule under the heading of a table with no bars at its sides.
		s.phrase = phrase{}
		s.block = block{kind: table, lines: 2, end: s.at}
	case l.piped, !l.marked && !l.skipped && l.words > 0 && l.width >= narrowestWrap && l.width <= widestWrap && !s.phrase.stopped():
		// The next line decides.
	default:
		s.endPhrase(".")
	}
}

var languageNames = map[string]string{
	"go": "Go", "golang": "Go", "py": "Python", "python": "Python", "js": "JavaScript", "javascript": "JavaScript", "jsx": "JavaScript",
	"ts": "TypeScript", "typescript": "TypeScript", "tsx": "TypeScript", "rs": "Rust", "rust": "Rust", "c": "C", "cpp": "C plus plus",
	"c++": "C plus plus", "cs": "C sharp", "csharp": "C sharp", "java": "Java", "kotlin": "Kotlin", "swift": "Swift", "rb": "Ruby",
	"ruby": "Ruby", "php": "PHP", "sh": "shell", "bash": "shell", "zsh": "shell", "shell": "shell", "console": "shell",
	"powershell": "PowerShell", "sql": "SQL", "html": "HTML", "css": "CSS", "json": "Jason", "yaml": "yammel", "yml": "yammel", "xml": "XML",
}

func (s *Splitter) endBlock() {
	b := s.block
	s.block = block{}
	switch {
	case !s.english, b.lines == 0:
	case b.kind == table:
		// A table's heading and the rule under it are not rows.
		s.emit("A table of "+count(max(1, b.lines-2), "row")+".", b.end)
	case b.fence == "$$":
		s.emit("A formula.", b.end)
	default:
		s.emit(count(b.lines, "line")+" of "+strings.TrimSpace(languageNames[strings.ToLower(b.language)]+" code."), b.end)
	}
}

func count(n int, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return fmt.Sprintf("%d %s", n, thing)
}
