package inline

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// EmphasisParser is stricter than CommonMark, which eats the marks of __init__.py, 2*3*4 and src/**/*.go.
func EmphasisParser() parser.InlineParser { return emphasisParser{parser.NewEmphasisParser()} }

type emphasisParser struct{ parser.InlineParser }

// reach bounds how far from a mark the word around it is read.
const reach = 100

func (p emphasisParser) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	node := p.InlineParser.Parse(parent, block, pc)
	if d, ok := node.(*parser.Delimiter); ok {
		source, start, stop := block.Source(), d.Segment.Start, d.Segment.Stop
		r := markRun{string(source[max(start-reach, 0):start]), string(source[start:stop]), string(source[stop:min(stop+reach, len(source))])}
		opens, closes := r.touchesUnspaced()
		d.CanOpen, d.CanClose = (d.CanOpen || opens) && r.mayOpen(), (d.CanClose || closes) && r.mayClose()
	}
	return node
}

// A markRun is a run of asterisks or of underscores, with the text on either side.
type markRun struct{ before, marks, after string }

var (
	dunderRest  = pattern(`^\w+__`)
	dunderStart = pattern(`__\w+$`)
	// boldPath is the rest of **/help**, which is no glob.
	boldPath = pattern(`^/[^*]*[^*/\s]\*\*`)
	// nameRest is the rest of test*.py or a*_b.
	nameRest = pattern(`^[._][\w*{]`)
)

func pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

func (r markRun) neighbours() (before, after rune) {
	before, _ = utf8.DecodeLastRuneInString(" " + r.before)
	after, _ = utf8.DecodeRuneInString(r.after + " ")
	return before, after
}

// touchesUnspaced allows for **注意：**这里, which CommonMark leaves as it is for want of a space beyond the punctuation.
func (r markRun) touchesUnspaced() (opens, closes bool) {
	before, after := r.neighbours()
	unspaced := func(c rune) bool {
		return unicode.In(c, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul)
	}
	return r.marks == "**" && unspaced(before) && unicode.IsPunct(after), r.marks == "**" && unspaced(after) && unicode.IsPunct(before)
}

// MayOpen reports whether EmphasisParser lets marks begin an emphasis between these texts, given that CommonMark does.
func MayOpen(before, marks, after string) bool { return markRun{before, marks, after}.mayOpen() }

func (r markRun) mayOpen() bool {
	before, after := r.neighbours()
	switch {
	case r.marks == "__" && dunderRest().MatchString(r.after):
		return false
	case before == '*' && r.marks == "_":
		// It nests in **_this_**, and is part of a name in *_test.go.
		return strings.HasSuffix(r.before, "**")
	case before == '/':
		// As in **this**/**that**.
		return r.marks == "**" && inWord(after)
	case inWord(before), strings.ContainsRune(`.)]\=$^`, before), before == '_' && r.marks == "*":
		return false
	case r.marks == "*":
		return !strings.ContainsRune(`./_,)]-`, after) && (after != before || !strings.ContainsRune(`"'`, after))
	case r.marks == "**" && after == '/':
		return boldPath().MatchString(r.after)
	}
	return true
}

func (r markRun) mayClose() bool {
	before, after := r.neighbours()
	switch {
	case r.marks == "__" && dunderStart().MatchString(r.before), inWord(after), nameRest().MatchString(r.after):
		return false
	case before == '/':
		return r.marks != "*" && after != '/'
	}
	return after != '(' || r.marks != "*"
}

// inWord leaves out the scripts that put no space between words, where emphasis has to touch its neighbours.
func inWord(r rune) bool {
	return unicode.IsDigit(r) || unicode.In(r, unicode.Latin, unicode.Greek, unicode.Cyrillic)
}
