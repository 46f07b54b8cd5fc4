package rewrite

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// An Excerpt is the part of a file that the model is asked to write anew.
type Excerpt struct {
	doc   document
	query Query
	shown span
	// unit is the function or paragraph that the task points at, or all that is shown when
	// that is unclear. target is the part of it that may change freely.
	unit, target span
}

// Text returns the lines to show.
func (e Excerpt) Text() string { return e.doc.text(e.shown) }

// Whole reports whether the excerpt is the whole file.
func (e Excerpt) Whole() bool { return e.shown.len() == len(e.doc) }

// Line returns the number of the excerpt's first line, counting from 1.
func (e Excerpt) Line() int { return e.shown.start + 1 }

// Narrow returns the least that still makes sense: the target, or more when lines come or go.
func (e Excerpt) Narrow() Excerpt {
	switch {
	case e.query.removes:
	case e.query.adds:
		e.shown = e.unit
	default:
		e.target = e.focus()
		e.shown = e.target
	}
	return e
}

// focus returns the one line of a long target that the task points at, if one stands out. Otherwise it returns the target.
func (e Excerpt) focus() span {
	const longTarget = 8
	if e.target.len() <= longTarget {
		return e.target
	}
	s := newScorer(e.doc[e.target.start:e.target.end], e.query)
	best, first, second := 0, 0.0, 0.0
	for line := 1; line < len(s.doc); line++ {
		score := 0.0
		for _, term := range s.found[line] {
			if !slices.Contains(s.found[0], term) && !isComment(s.doc[line]) {
				score += s.worth[term]
			}
		}
		if second = max(second, min(score, first)); score > first {
			best, first = line, score
		}
	}
	if first == 0 || first < clearLead*second {
		return e.target
	}
	return e.doc.block(e.target.start + best)
}

// Loosen lets any line that is shown change, in case the task's words pointed at the wrong one.
func (e Excerpt) Loosen() Excerpt {
	e.target = e.shown
	return e
}

// aim returns what may change without the task naming the difference: a whole
// function or section, but of lines that stand alone only the one pointed at.
func (d document) aim(p place) span {
	if p.line < 0 || d.block(p.line).len() > 1 || isComment(d[p.line]) || isHeading(d[p.line]) || d.inFunction(p.line) {
		return p.unit
	}
	return span{p.line, p.line + 1}
}

const (
	// wholeLines is the length up to which a file is shown whole, and vagueLines
	// the same when the task points at no part of it.
	wholeLines, vagueLines = 20, 80
	maxBytes               = 6000
	maxExcerpts            = 3
	// clearLead is how far ahead of the next a place must score to be the target.
	clearLead = 1.3
)

// Choose returns the parts of a file that a task may be about, best first. It
// returns none when the file is long and the task points at no one place in it.
func Choose(text string, query Query) []Excerpt {
	doc := split(text)
	all := span{0, len(doc)}
	places := rank(doc, query)
	isClear := len(places) == 1 || len(places) > 1 && places[0].score >= clearLead*places[1].score
	// Of three places that fit equally well, any would be a guess.
	tied := len(places) > 2 && places[2].score == places[0].score && !query.everywhere
	var excerpts []Excerpt
	add := func(shown span, p place) {
		if len(doc.text(shown)) <= maxBytes && len(excerpts) < maxExcerpts {
			excerpts = append(excerpts, Excerpt{doc, query, shown, p.unit, doc.aim(p)})
		}
	}
	switch {
	case len(doc) <= wholeLines && isClear && !query.everywhere:
		add(all, places[0])
	case len(doc) <= wholeLines, len(doc) <= vagueLines && (len(places) == 0 || tied):
		add(all, place{all, -1, 0})
	}
	if tied {
		return excerpts
	}
	for _, p := range places {
		if p.score*clearLead <= places[0].score {
			break
		}
		if query.onlyRemoves() && doc.aim(p) == p.unit && len(doc) > wholeLines {
			// Shown nothing but the thing to delete, a model has nothing to write.
			add(doc.withNeighbours(p.unit), p)
		} else if p.unit != all || len(excerpts) == 0 {
			add(p.unit, p)
		}
	}
	return excerpts
}

// Relevance scores how strongly a task points into a file.
func Relevance(text string, query Query) float64 {
	total := 0.0
	for _, term := range query.termsIn(text) {
		total += query.terms[term]
	}
	return total + 3*float64(query.quotes(text))
}

// Definitions scores the things that a file defines and the task names, which outweigh any number of mentions.
func Definitions(text string, query Query) float64 {
	const worth = 10
	s := scorer{doc: split(text), query: query}
	for line := range s.doc {
		if s.defines(line) && s.doc.block(line).len() > 1 {
			return worth
		}
	}
	return 0
}

// A place is a unit with the score of its best line.
type place struct {
	unit  span
	line  int
	score float64
}

// rank returns the units that the task points at, best first and not overlapping.
func rank(doc document, query Query) []place {
	if edge, ok := namedPlace(doc, query); ok {
		return []place{{edge, -1, 1}}
	}
	s := newScorer(doc, query)
	var places []place
	for _, line := range s.candidates() {
		unit := doc.unit(line)
		places = append(places, place{unit, line, s.score(line, unit)})
	}
	slices.SortStableFunc(places, func(a, b place) int { return cmp.Compare(b.score, a.score) })
	var apart []place
	for _, p := range places {
		overlaps := func(other place) bool { return p.unit.start < other.unit.end && other.unit.start < p.unit.end }
		if p.score >= places[0].score/2 && !slices.ContainsFunc(apart, overlaps) {
			apart = append(apart, p)
		}
	}
	if len(apart) == 0 && query.adds && len(doc) > wholeLines {
		return []place{{lastUnit(doc), -1, 1}}
	}
	return apart
}

// namedPlace returns the place that the task gives outright: a line number, the top or the end.
func namedPlace(doc document, query Query) (span, bool) {
	// "At the end of parse_args" means a function's end, not the file's.
	inside := slices.ContainsFunc(query.termsIn(doc.text(span{0, len(doc)})), func(term string) bool { return query.terms[term] > 1 })
	switch {
	case query.line > 0 && query.line <= len(doc):
		return doc.unit(query.line - 1), true
	case len(doc) <= wholeLines || inside:
		return span{}, false
	case query.atTop:
		return doc.paragraph(0, 2*margin), true
	case query.atEnd:
		return lastUnit(doc), true
	}
	return span{}, false
}

func lastUnit(doc document) span {
	last := len(doc) - 1
	for last > 0 && (blank(doc[last]) || isCloser(doc[last])) {
		last--
	}
	return span{doc.unit(last).start, len(doc)}
}

type scorer struct {
	doc   document
	query Query
	// found holds the query's terms by line, and worth each term's weight times its rarity.
	found [][]string
	worth map[string]float64
}

func newScorer(doc document, query Query) scorer {
	s := scorer{doc, query, make([][]string, len(doc)), map[string]float64{}}
	lines := map[string]int{}
	for i, line := range doc {
		s.found[i] = query.termsIn(line)
		for _, phrase := range query.phrases {
			if strings.Contains(strings.ToLower(line), phrase) {
				s.found[i] = append(s.found[i], `"`+phrase)
			}
		}
		for _, term := range s.found[i] {
			lines[term]++
		}
	}
	for term, count := range lines {
		s.worth[term] = cmp.Or(query.terms[term], 3) * math.Log(1+float64(len(doc))/float64(count))
		if slices.ContainsFunc(query.wanted, func(literal string) bool { return strings.EqualFold(literal, strings.TrimLeft(term, `="`)) }) {
			// Where the new value stands already says little of where it should go.
			s.worth[term] /= 4
		}
	}
	return s
}

// candidates returns the lines worth scoring, few enough that a huge file stays quick.
func (s scorer) candidates() []int {
	const most = 300
	var lines []int
	own := make([]float64, len(s.doc))
	for i, terms := range s.found {
		for _, term := range terms {
			own[i] += s.worth[term]
		}
		if own[i] > 0 && (s.query.mentions(s.doc[i]) || s.defines(i)) {
			lines = append(lines, i)
		}
	}
	slices.SortStableFunc(lines, func(a, b int) int { return cmp.Compare(own[b], own[a]) })
	return lines[:min(len(lines), most)]
}

// score counts each term once: in full on the line, less when it is only near or above.
func (s scorer) score(line int, unit span) float64 {
	share := map[string]float64{}
	count := func(at int, part float64) {
		for _, term := range s.found[at] {
			share[term] = max(share[term], part)
		}
	}
	for i := unit.start; i < unit.end; i++ {
		count(i, 0.6)
	}
	for _, i := range s.doc.outline(line) {
		count(i, 0.8)
		if s.defines(i) || isHeading(s.doc[i]) {
			count(i, 1.2)
		}
	}
	count(line, 1)
	if s.defines(line) {
		// A name is mended where it is defined, not where it is used.
		count(line, 1.6)
	}
	total := 0.0
	for term, part := range share {
		total += part * s.worth[term]
	}
	// Rounding keeps the order of a map from deciding between equal places.
	return math.Round(total * 1000)
}

const declarators = ` def func function fn class type const let var val static final export public private async pub struct int void `

// defines reports whether a line declares or sets something that the task names.
func (s scorer) defines(line int) bool {
	text := s.doc[line]
	if receiver, ok := strings.CutPrefix(text, "func ("); ok {
		_, text, _ = strings.Cut(receiver, ")")
	}
	head, _, assigns := strings.Cut(strings.NewReplacer(":", "=", "{", "=", "(", "\n").Replace(text), "=")
	head, _, calls := strings.Cut(head, "\n")
	words := slices.DeleteFunc(identifiers(head), func(word string) bool { return strings.Contains(declarators, " "+word+" ") })
	if len(words) != 1 || calls && s.doc.block(line).len() == 1 || !calls && !assigns {
		return false
	}
	return s.query.terms["="+words[0]] > 0 || !slices.ContainsFunc(subwords(words[0]), func(part string) bool { return s.query.terms[stem(part)] == 0 })
}

// Parts splits a task that changes places far apart, such as "set A to 1 and B
// to 2", into one task for each. Any other task is its own only part.
func Parts(text, taskText string) []string {
	doc := split(text)
	clauses := cues().clause.Split(taskText, -1)
	if len(doc) <= wholeLines || len(clauses) < 2 {
		return []string{taskText}
	}
	var taken []span
	for _, clause := range clauses {
		query := NewQuery(clause)
		places := rank(doc, query)
		orders := len(query.wanted) > 0 || query.removes || strings.Contains(clause, " to ")
		if len(places) == 0 || !orders || slices.Contains(taken, places[0].unit) {
			return []string{taskText}
		}
		taken = append(taken, places[0].unit)
	}
	return clauses
}
