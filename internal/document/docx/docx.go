// Package docx reads a Word document as Markdown-like text: the body, and after it the notes, comments, tracked
// changes, headers and footers. It holds one paragraph or table of the body at a time.
package docx

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/internal/document"
)

const (
	// mostText bounds what is written, which merged cells and list labels can make longer than the file.
	mostText = 32 << 20
	// mostCopied bounds what links and tracked changes copy, which is their text once for each that it lies in.
	mostCopied = 32 << 20
	// mostTime ends the work on a file that is made to be slow. The largest sound one takes seconds.
	mostTime = time.Minute
)

// A reader is the state of one document's conversion.
type reader struct {
	ctx     context.Context //nolint:containedctx // It lives for one call of Text.
	archive *archive
	// err is the first failure, after which the text is of no use.
	err error
	// targets are those of the part that is being read, by id.
	targets map[string]string
	styles  map[string]*node
	lists   *numbering
	fields  []*field
	// cited holds, for footnote, endnote and comment, the ids in the order of their first mention.
	cited           map[string]*citations
	changes         []change
	written, copied int
}

// Text returns all the text of a DOCX file, with tracked changes accepted.
func Text(ctx context.Context, src document.Source) (string, error) {
	if err := document.CheckSize(src); err != nil {
		return "", err
	}
	a, err := openArchive(src)
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, mostTime, fmt.Errorf("%w or complex to read (it takes too long); split it", document.ErrTooLarge))
	defer cancel()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	r := &reader{ctx: ctx, archive: a, styles: map[string]*node{}, cited: map[string]*citations{}}
	main := cmp.Or(targetOf(r.enter(""), "officeDocument"), "word/document.xml")
	relations := r.enter(main)
	for _, style := range r.part(cmp.Or(targetOf(relations, "styles"), "word/styles.xml")).all() {
		r.styles[style.attr("styleId")] = style
	}
	r.lists = newNumbering(r.part(cmp.Or(targetOf(relations, "numbering"), "word/numbering.xml")), r.styles)

	var body flow
	root, err := a.parse(ctx, main, func(n *node) {
		if r.block(&body, n); r.err != nil {
			stop(r.err)
		}
	})
	if err = cmp.Or(r.err, err); err != nil {
		return "", err
	}
	if root.child("body") == nil {
		return "", document.Damaged("its main part is missing")
	}
	sections := slices.Concat([]string{body.String()}, r.notes(relations), r.margins(relations), []string{r.trackedChanges()})
	text := strings.Join(slices.DeleteFunc(sections, func(s string) bool { return s == "" }), "\n\n")
	if r.err != nil || text == "" {
		return "", r.err
	}
	return text + "\n", nil
}

func (r *reader) part(name string) *node {
	root, err := r.archive.parse(r.ctx, name, nil)
	r.err = cmp.Or(r.err, err)
	return root
}

// enter makes a part the one whose links are followed.
func (r *reader) enter(part string) []relation {
	relations, err := r.archive.relations(r.ctx, part)
	r.err, r.targets, r.fields = cmp.Or(r.err, err), map[string]string{}, nil
	for _, relation := range relations {
		r.targets[relation.id] = relation.target
	}
	return relations
}

// spend counts text against the limit, and returns nothing once that is passed.
func (r *reader) spend(text string) string {
	if r.written += len(text); r.written > mostText {
		r.err = cmp.Or(r.err, fmt.Errorf("%w (over %d MiB of text); split it", document.ErrTooLarge, mostText>>20))
		return ""
	}
	return text
}

// copyOf returns a line's text from start on, or nothing once too much has been copied.
func (r *reader) copyOf(l *inline, start int) string {
	text := l.text[min(start, len(l.text)):]
	if r.copied += len(text); r.copied > mostCopied {
		r.err = cmp.Or(r.err, fmt.Errorf("%w (over %d MiB of links and tracked changes); split it", document.ErrTooLarge, mostCopied>>20))
		return ""
	}
	return string(text)
}

// failed is true once further work is of no use.
func (r *reader) failed() bool {
	if r.err == nil && r.ctx.Err() != nil {
		r.err = context.Cause(r.ctx)
	}
	return r.err != nil
}

type citations struct {
	ids     []string
	numbers map[string]int
}

// cite returns the mark of a footnote, an endnote or a comment.
func (r *reader) cite(kind, id string) string {
	c := r.cited[kind]
	if c == nil {
		c = &citations{numbers: map[string]int{}}
		r.cited[kind] = c
	}
	if c.numbers[id] == 0 {
		c.ids = append(c.ids, id)
		c.numbers[id] = len(c.ids)
	}
	return fmt.Sprintf(map[string]string{"footnote": "[^%d]", "endnote": "[^e%d]", "comment": "[comment %d]"}[kind], c.numbers[id])
}

func (r *reader) notes(relations []relation) (sections []string) {
	for _, kind := range []string{"footnote", "endnote", "comment"} {
		if r.cited[kind] == nil {
			continue
		}
		name := cmp.Or(targetOf(relations, kind+"s"), "word/"+kind+"s.xml")
		r.enter(name)
		byID := map[string]*node{}
		for _, n := range r.part(name).all() {
			byID[n.attr("id")] = n
		}
		var lines []string
		for _, id := range r.cited[kind].ids {
			mark := r.cite(kind, id)
			if author := byID[id].attr("author"); author != "" {
				mark += " " + author
			}
			lines = append(lines, mark+": "+r.flowOf(byID[id]).inOneLine(" "))
		}
		sections = append(sections, strings.Join(lines, "\n"))
	}
	return sections
}

// margins gives each different header and footer once.
func (r *reader) margins(relations []relation) []string {
	var lines []string
	for _, kind := range []string{"header", "footer"} {
		for _, relation := range relations {
			if relation.kind != kind {
				continue
			}
			r.enter(relation.target)
			text := r.flowOf(r.part(relation.target)).inOneLine(" / ")
			if line := "[Page " + kind + "] " + text; text != "" && !slices.Contains(lines, line) {
				lines = append(lines, line)
			}
		}
	}
	return []string{strings.Join(lines, "\n")}
}

// A change is one that was tracked.
type change struct {
	author, verb string
	text         *strings.Builder
	// end is how much had been written after it, to know when the next one only goes on with it.
	end int
}

func (r *reader) track(n *node, verb, text string) {
	last := len(r.changes) - 1
	if last < 0 || r.changes[last].author != n.attr("author") || r.changes[last].verb != verb || r.changes[last].end < r.written-len(text) {
		r.changes, last = append(r.changes, change{author: n.attr("author"), verb: verb, text: new(strings.Builder)}), last+1
	}
	r.changes[last].text.WriteString(text)
	r.changes[last].end = r.written
}

func (r *reader) trackedChanges() string {
	var lines []string
	for _, c := range r.changes {
		if text := strings.Join(strings.Fields(c.text.String()), " "); text != "" {
			lines = append(lines, r.spend(fmt.Sprintf(`- %s %s "%s"`, cmp.Or(c.author, "Someone"), c.verb, text)))
		}
	}
	if lines == nil {
		return ""
	}
	return "[Tracked changes, shown above as accepted]\n" + strings.Join(lines, "\n")
}
