package recall

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/agent/recall/words"
)

// A Search is a query of the history.
type Search struct {
	Text string
	// Project is the one to look in, or "" for all.
	Project string
	Limit   int
	// Redact is applied to a text before it is quoted, since a cut could leave half of a secret.
	Redact func(string) string
	// Skip, when set, drops a hit before it counts against the limit.
	Skip func(Hit) bool
}

// A candidate is a passage that the index has matched.
type candidate struct {
	Hit
	text   string
	line   int
	weight float64
	score  float64
}

// Each shelf has the number of its newest matches that are ranked, and a weight.
// Ranking every match would make a common word slow.
var shelves = []struct {
	shelf
	ranked int
	weight float64
}{{talk, 120, 1}, {tools, 30, 0.7}, {archives, 10, 0.65}}

// A query of this many keywords may do without one, when no text holds it all.
const fewestLoose, mostLoose = 3, 10

// Search returns the best hits, and whether there are more.
func (x *Index) Search(ctx context.Context, s Search) (hits []Hit, more bool, err error) {
	terms := words.Terms(s.Text)
	if len(terms) == 0 {
		return nil, false, nil
	}
	if _, err := x.Update(ctx); err != nil {
		return nil, false, err
	}
	hits, more, err = x.search(s, terms, allOf(terms))
	keywords := words.Distinct(words.Keywords(s.Text))
	if err != nil || len(hits) > 0 || strings.Contains(s.Text, `"`) || len(keywords) == 0 || len(keywords) > mostLoose {
		return hits, more, err
	}
	var loose []words.Term
	for _, keyword := range keywords {
		loose = append(loose, words.TermOf(keyword))
	}
	choices, err := x.withoutOne(loose)
	if err != nil {
		return nil, false, err
	}
	if len(choices) == 0 && len(loose) < len(terms) {
		// A question is mostly common words, which its answer need not have.
		choices = append(choices, allOf(loose))
	}
	if len(choices) == 0 {
		return nil, false, nil
	}
	hits, more, err = x.search(s, loose, strings.Join(choices, " OR "))
	for i := range hits {
		hits[i].Partial = true
	}
	return hits, more, err
}

// withoutOne returns an expression for each way to leave a term out. A term that no text has must
// be that one, and knowing so saves reading the long lists of the others once for each way.
func (x *Index) withoutOne(terms []words.Term) (choices []string, err error) {
	if len(terms) < fewestLoose {
		return nil, nil
	}
	for i := range terms {
		known := false
		for _, on := range shelves {
			if !known && err == nil {
				err = x.db.Each(func(*sql.Rows) error { known = true; return nil }, `SELECT 1 FROM `+string(on.shelf)+`(?) LIMIT 1`, allOf(terms[i:i+1]))
			}
		}
		rest := "(" + allOf(slices.Concat(terms[:i], terms[i+1:])) + ")"
		if !known {
			return []string{rest}, err
		}
		choices = append(choices, rest)
	}
	return choices, nil
}

// allOf returns the FTS5 expression for texts with every term. No token holds a quote.
func allOf(terms []words.Term) string {
	all := make([]string, len(terms))
	for i, term := range terms {
		phrases := make([]string, len(term))
		for j, phrase := range term {
			if phrases[j] = `"` + string(phrase) + `"`; !strings.HasSuffix(string(phrase), " ") {
				phrases[j] += "*"
			}
			for _, pair := range words.Distinct(words.CommonPairs(phrase)) {
				phrases[j] = `"` + pair + `" AND ` + phrases[j]
			}
		}
		all[i] = "(" + strings.Join(phrases, " OR ") + ")"
	}
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(all))), " AND ")
}

// A cursor is how far back a search has read one shelf. It is 0 at the end.
type cursor int64

func (x *Index) search(s Search, terms []words.Term, expression string) (hits []Hit, more bool, err error) {
	cursors := slices.Repeat([]cursor{math.MaxInt64}, len(shelves))
	seen := map[string]bool{}
	if s.Project != "" {
		expression = fmt.Sprintf(`"%s" AND (%s)`, projectToken(s.Project), expression)
	}
	// Repeats are dropped, so the newest matches may not fill the limit.
	const mostRounds = 20
	for round := 0; slices.Max(cursors) > 0 && len(hits) < s.Limit && round < mostRounds+s.Limit/10; round++ {
		var candidates []candidate
		for i, on := range shelves {
			found, err := x.match(on.shelf, expression, &cursors[i], on.ranked)
			if err != nil {
				return nil, false, err
			}
			loaded, err := x.load(on.shelf, found)
			if err != nil {
				return nil, false, err
			}
			for _, c := range loaded {
				c.weight = on.weight
				candidates = append(candidates, c)
			}
		}
		rank(candidates, terms, s.Text)
		for _, c := range candidates {
			if s.Skip != nil && s.Skip(c.Hit) {
				continue
			}
			c.Lines = Quote(s.Redact(c.text), c.line, terms)
			switch key := c.key(); {
			case len(c.Lines) == 0 || seen[key]:
			case len(hits) == s.Limit:
				return hits, true, nil
			default:
				hits, seen[key] = append(hits, c.Hit), true
			}
		}
	}
	return hits, slices.Max(cursors) > 0, nil
}

// key is the same for hits that quote the same lines of one conversation, such as two readings of a file.
func (c candidate) key() string {
	key := []string{c.Session, c.Speaker}
	for _, line := range c.Lines {
		key = append(key, line.Text)
	}
	return strings.Join(key, "\n")
}

// pagesOfOneText keeps one huge log from being all that a search finds.
const pagesOfOneText = 3

// match returns about the newest count passages before a cursor, and moves it.
func (x *Index) match(on shelf, expression string, before *cursor, count int) ([]passage, error) {
	var found []passage
	pages := map[int64]int{}
	for *before > 0 && len(found) < count {
		var last passage
		read, wanted := 0, count-len(found)
		err := x.db.Each(func(rows *sql.Rows) error {
			err := rows.Scan(&last.id, &last.source, &last.part, &last.page, &last.start, &last.size, &last.line)
			read++
			if pages[last.firstID()]++; pages[last.firstID()] <= pagesOfOneText {
				found = append(found, last)
			}
			return err
		}, `SELECT p.id, source, part, page, start, size, line FROM `+string(on)+`(?) AS shelf
			CROSS JOIN recall_passages p ON p.id = shelf.rowid WHERE shelf.rowid < ? ORDER BY shelf.rowid DESC LIMIT ?`, expression, *before, wanted)
		switch {
		case err != nil:
			return nil, err
		case read < wanted:
			*before = 0
		case pages[last.firstID()] >= pagesOfOneText:
			*before = cursor(last.firstID())
		default:
			*before = cursor(last.id)
		}
	}
	return found, nil
}

func (p passage) firstID() int64 { return p.id - int64(p.page) }

func (x *Index) load(on shelf, found []passage) ([]candidate, error) {
	if len(found) == 0 {
		return nil, nil
	}
	if on == archives {
		return x.loadArchived(found)
	}
	ids := make([]int64, len(found))
	for i, p := range found {
		ids[i] = p.source
	}
	records, err := x.history.Records(ids)
	var candidates []candidate
	for _, p := range found {
		at := slices.IndexFunc(records, func(r history.Record) bool { return r.ID == p.source })
		if at < 0 {
			continue
		}
		r := records[at]
		hit := Hit{Source: Conversation, Time: r.Time, Project: r.Project, Session: r.Session, Origin: r.Origin, Speaker: string(r.Kind), ID: r.MemexID()}
		if r.Kind == history.Result {
			hit.Speaker, hit.Tool = toolSpeaker, r.CallName
		} else if p.part > 0 && p.part <= len(r.Calls) {
			hit.Tool = r.Calls[p.part-1].Name
		}
		if text := partText(r.Entry, p.part); p.start+p.size <= len(text) {
			candidates = append(candidates, candidate{Hit: hit, text: text[p.start : p.start+p.size], line: p.line})
		}
	}
	return candidates, err
}

const toolSpeaker = "tool"

func (x *Index) loadArchived(found []passage) ([]candidate, error) {
	var candidates []candidate
	for _, p := range found {
		a, err := x.history.ArchivedPart(p.source, p.start, p.size)
		if err != nil {
			return nil, err
		}
		hit := Hit{Source: Archive, Project: projectOf(a), Origin: a.Origin, Speaker: toolSpeaker, ID: a.MemexID()}
		if a.Project != "" {
			hit.Session = a.Session
		}
		err = x.db.Each(func(rows *sql.Rows) error {
			var cut int64
			err := rows.Scan(&cut, &hit.Tool)
			hit.Time = time.UnixMilli(cut)
			return err
		}, `SELECT time, tool FROM recall_cuts WHERE archive = ?`, a.ID)
		if err != nil {
			return nil, err
		}
		candidates = append(candidates, candidate{Hit: hit, text: a.Text, line: p.line})
	}
	return candidates, nil
}

// rank sorts by BM25, recency and shelf. A text with the query just as it was typed counts half as much again.
// Terms weigh alike: the candidates all have them, and counting a common term's texts is what takes the time.
func rank(candidates []candidate, terms []words.Term, query string) {
	const halfLife = 30 * 24 * time.Hour
	total := 0
	for _, c := range candidates {
		total += len(c.text)
	}
	query, now := strings.ToLower(strings.Trim(query, `" `)), time.Now()
	for i := range candidates {
		c := &candidates[i]
		stream := words.Read(c.text)
		for _, term := range terms {
			c.score += words.BM25(term.Count(stream), float64(len(c.text)*len(candidates))/float64(total))
		}
		if strings.Contains(strings.ToLower(c.text), query) {
			c.score *= 1.5
		}
		c.score *= c.weight * (0.7 + 0.3*math.Exp2(-max(now.Sub(c.Time).Hours(), 0)/halfLife.Hours()))
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
}
