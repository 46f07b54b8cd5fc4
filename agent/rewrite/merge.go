package rewrite

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// ErrUnchanged means that the new text makes no change that the task asks for.
var ErrUnchanged = errors.New("that text changes nothing")

// An Edit replaces text that occurs once in the file.
type Edit struct {
	Old, New string
	// Result is the whole file afterwards.
	Result string
	// reach counts the old lines from the first that changes to the last.
	reach int
}

// maxNewLines bounds the alignment, whose cost is the product of the two lengths.
const maxNewLines = 400

// Merge works out the edit that a block of new text for the excerpt stands for.
func (e Excerpt) Merge(block string) (Edit, error) {
	old := e.doc[e.shown.start:e.shown.end]
	fresh := slices.DeleteFunc(split(block), func(line string) bool { return isElision(line) && !slices.Contains(old, line) })
	if len(fresh) > maxNewLines {
		return Edit{}, fmt.Errorf("that text has %d lines, far more than the %d that it replaces", len(fresh), len(old))
	}
	pairs := align(old, fresh)
	m := merge{Excerpt: e, old: old, fresh: reindent(old, fresh, pairs)}
	m.target = span{e.target.start - e.shown.start, e.target.end - e.shown.start}
	m.survey(pairs)
	lines, err := m.apply(pairs)
	if err != nil {
		return Edit{}, err
	}
	after := slices.Concat(e.doc[:e.shown.start], lines, e.doc[e.shown.end:])
	if after = e.spread(after); slices.Equal(after, e.doc) {
		return Edit{}, ErrUnchanged
	}
	return editBetween(e.doc, after), nil
}

// isElision recognises a model's "… the rest is unchanged".
func isElision(line string) bool {
	line = strings.ToLower(strings.TrimSpace(line))
	if line == "..." || line == "…" {
		return true
	}
	return isComment(line) && (strings.Contains(line, "...") || strings.Contains(line, "rest of") || strings.Contains(line, "unchanged"))
}

type merge struct {
	Excerpt
	old, fresh document
	// spent holds the task's terms that the target, old or new, accounts for.
	spent []string
	// covered runs from the first old line that the new text has to the last, and lacking lists those that it has not.
	covered span
	lacking []int
}

func (m *merge) survey(pairs []pair) {
	for _, p := range pairs {
		if p.old < 0 || blank(m.old[p.old]) {
			continue
		}
		texts := m.old[p.old]
		if p.new < 0 {
			m.lacking = append(m.lacking, p.old)
		} else {
			if m.covered.len() == 0 {
				m.covered.start = p.old
			}
			m.covered.end = p.old + 1
			texts += " " + m.fresh[p.new]
		}
		if m.target.holds(p.old) {
			m.spent = append(m.spent, m.query.termsIn(texts)...)
		}
	}
}

// A gap is what lies between two lines that have partners: old lines that went, and new ones that came.
type gap struct {
	gone, come span
}

func (m merge) apply(pairs []pair) (document, error) {
	if !slices.ContainsFunc(pairs, func(p pair) bool { return p.old >= 0 && p.new >= 0 && !blank(m.old[p.old]) }) {
		return m.unrelated()
	}
	var out document
	var g gap
	for _, p := range append(pairs, pair{len(m.old), len(m.fresh), true}) {
		if p.old < 0 || p.new < 0 || p.old < len(m.old) && blank(m.old[p.old]) {
			continue
		}
		g.gone.end, g.come.end = p.old, p.new
		lines, err := m.fill(g)
		if err != nil {
			return nil, err
		}
		out = append(out, lines...)
		if p.old < len(m.old) {
			out = append(out, m.partner(p))
		}
		g = gap{span{p.old + 1, 0}, span{p.new + 1, 0}}
	}
	return out, nil
}

// partner returns the line that a pair leaves in the file.
func (m merge) partner(p pair) string {
	was, is := m.old[p.old], m.fresh[p.new]
	if m.query.onlyRemoves() && len(strings.TrimSpace(is)) >= len(strings.TrimSpace(was)) {
		return was
	}
	aimedAt := m.target.holds(p.old)
	if p.same && (!aimedAt || indentOf(was) == indentOf(is)) {
		return was
	}
	if !aimedAt && !m.askedFor(p) {
		return was
	}
	return is
}

// askedFor reports whether the task accounts for a change outside the target: it
// spells the swap out, or names the line or its new text by a word that the target lacks.
func (m merge) askedFor(p pair) bool {
	gone, come := difference(m.old[p.old], m.fresh[p.new])
	if m.query.mentions(gone) && m.query.mentions(come) {
		return true
	}
	words := come
	if !m.old.inFunction(p.old) && m.old.block(p.old).len() == 1 {
		words += " " + m.old[p.old]
	}
	return slices.ContainsFunc(m.query.termsIn(words), func(term string) bool {
		return m.query.terms[term] >= 1 && !slices.Contains(m.spent, term)
	})
}

// fill returns the lines that stand in a gap.
func (m merge) fill(g gap) (document, error) {
	gone, come := m.old[g.gone.start:g.gone.end], m.fresh[g.come.start:g.come.end]
	inTarget := g.gone.start <= m.target.end && g.gone.end >= m.target.start
	switch {
	case filled(come) == 0:
		return m.dropped(g.gone)
	case m.query.onlyRemoves():
		// What a model writes in the place of something that it should delete is filler.
		return m.removed(g.gone), nil
	case filled(gone) == 0:
		within := g.gone.start > m.target.start && g.gone.end < m.target.end
		deeper := inTarget && g.gone.start > 0 && indentOf(firstFilled(come)) != "" && m.target.len() > 1
		if !m.query.adds && !within && !deeper && !isImport(firstFilled(come)) {
			// Usage examples and extra functions that nobody asked for.
			return gone, nil
		}
		return come, nil
	case m.query.adds && !m.query.removes && g.gone.end == len(m.old) && len(m.query.wanted) > 0:
		return slices.Concat(gone, come), nil
	case g.gone.start >= m.target.end || g.gone.end <= m.target.start:
		// Lines outside the target stay, whatever the model put in their place.
		if m.query.adds {
			return slices.Concat(gone, come), nil
		}
		if m.query.mentions(strings.Join(gone, "\n")) && filled(gone) == filled(come) {
			return come, nil
		}
		return gone, nil
	}
	return m.replaced(g)
}

// replaced lets new lines stand for the target's old ones, and for no others.
func (m merge) replaced(g gap) (document, error) {
	own := span{max(g.gone.start, min(m.target.start, g.gone.end)), min(g.gone.end, max(m.target.end, g.gone.start))}
	gone, come := m.old[own.start:own.end], m.fresh[g.come.start:g.come.end]
	vague := m.target.len() == len(m.old) && m.doc.block(m.shown.start).end < m.shown.end
	if vague && filled(gone) > filled(come) || m.query.adds && !m.query.removes && filled(gone) > filled(come) {
		return nil, m.refusal(own)
	}
	return slices.Concat(m.old[g.gone.start:own.start], come, m.old[own.end:g.gone.end]), nil
}

// dropped decides about old lines that the new text simply lacks.
func (m merge) dropped(gone span) (document, error) {
	lines := m.old[gone.start:gone.end]
	if m.query.removes {
		return m.removed(gone), nil
	}
	code := slices.ContainsFunc(lines, func(line string) bool { return !blank(line) && !isComment(line) })
	// A text that starts late or ends early is a part of the excerpt, and the rest stays.
	if !code || gone.start == 0 || gone.end == len(m.old) {
		return lines, nil
	}
	if gone.start > m.target.start && gone.end <= m.target.end && m.isBody(gone) {
		return nil, nil
	}
	return nil, m.refusal(gone)
}

// isBody reports whether lines are a small part of the one function that is being mended.
func (m merge) isBody(gone span) bool {
	line := m.shown.start + gone.start
	return m.doc.inFunction(line) && filled(m.old[gone.start:gone.end]) <= 2 && m.query.mentions(m.doc.text(span{line, line + gone.len()}))
}

// unrelated handles a block that shares no line with the excerpt.
func (m merge) unrelated() (document, error) {
	switch {
	case filled(m.fresh) == 0 && filled(m.old) == 1 && m.query.onlyRemoves():
		return nil, nil
	case filled(m.fresh) == 0, m.query.onlyRemoves():
		return nil, m.refusal(span{0, len(m.old)})
	case m.query.adds && !m.query.removes && m.query.atTop:
		return slices.Concat(m.fresh, m.old), nil
	case m.query.adds && !m.query.removes:
		var spacer document
		if m.fresh.block(0).len() > 1 && len(m.old) > 0 {
			spacer = document{""}
		}
		return slices.Concat(m.old, spacer, m.fresh), nil
	case filled(m.old) <= 1:
		return m.fresh, nil
	}
	return nil, m.refusal(span{0, len(m.old)})
}

func (m merge) refusal(gone span) error {
	return fmt.Errorf("that text drops lines that the task does not mention, such as %q", strings.TrimSpace(firstFilled(m.old[gone.start:gone.end])))
}

func isImport(line string) bool { return hasPrefix(line, "import ", "from ", "#include", "use ") }

func filled(lines document) int {
	count := 0
	for _, line := range lines {
		if !blank(line) {
			count++
		}
	}
	return count
}

func firstFilled(lines document) string {
	if at := slices.IndexFunc(lines, func(line string) bool { return !blank(line) }); at >= 0 {
		return lines[at]
	}
	return ""
}
