package memory

import (
	"cmp"
	"context"
	"database/sql"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/agent/recall"
	"github.com/oa/oa/agent/recall/words"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/project"
)

// Recall is the owner's search of memories, past conversations and archives.
func (b *Bank) Recall(ctx context.Context, c *feature.Caller, q recall.Query) (recall.Results, error) {
	const maxQueryBytes = 2000
	results := recall.Results{Hits: []recall.Hit{}}
	switch q.Limit = cmp.Or(q.Limit, recall.DefaultLimit); {
	case q.Limit < 1 || q.Limit > recall.MaxLimit:
		return results, feature.Usagef("--limit takes a number from 1 to %d", recall.MaxLimit)
	case len(q.Text) > maxQueryBytes:
		return results, feature.Usagef("the query is over %d bytes; give a few of its words", maxQueryBytes)
	case len(words.Terms(q.Text)) == 0:
		results.Notices = []string{"Punctuation alone is not searched; add a word."}
		return results, nil
	}
	redactor, err := c.Redactor()
	if err != nil {
		return results, err
	}
	folders, search := ownFolders(c), recall.Search{Text: q.Text, Project: c.Project.Root, Limit: q.Limit, Redact: redactor.Redact}
	if q.All {
		search.Project = ""
		if folders, err = b.allFolders(folders); err != nil {
			return results, err
		}
	}
	l, err := b.load(folders...)
	if err != nil {
		return results, err
	}
	past, more, err := b.index.Search(ctx, search)
	if err != nil {
		return results, err
	}
	whole, partial := l.search(q.Text)
	// Many facts must not hide every conversation, nor the other way round.
	first := min(len(whole), max(q.Limit-len(past), (q.Limit+1)/2))
	hits := slices.Concat(hitsOf(whole[:first], q.Text, search.Redact, false), past, hitsOf(partial[:min(len(partial), q.Limit)], q.Text, search.Redact, true))
	// All of the words come before some of them, and a fact before a conversation.
	slices.SortStableFunc(hits, func(a, b recall.Hit) int { return place(a) - place(b) })
	results.Hits, results.Notices = append(results.Hits, hits[:min(len(hits), q.Limit)]...), l.notices()
	for i, notice := range results.Notices {
		results.Notices[i] = search.Redact(notice)
	}
	results.More = more || len(whole)+len(past)+len(partial) > q.Limit
	return results, nil
}

func place(h recall.Hit) (place int) {
	if h.Partial {
		place += 2
	}
	if h.Source != recall.Memory {
		place++
	}
	return place
}

// allFolders adds those of the trusted projects, and of the ones that oa has written to.
func (b *Bank) allFolders(folders []*folder) ([]*folder, error) {
	roots := project.NewTrust(b.host.Home).Roots()
	err := b.host.DB.Each(func(rows *sql.Rows) error {
		var dir string
		err := rows.Scan(&dir)
		if parent := filepath.Dir(dir); filepath.Base(parent) == project.DirName && parent != b.host.Home.Dir {
			roots = append(roots, filepath.Dir(parent))
		}
		return err
	}, `SELECT DISTINCT folder FROM memory_files`)
	for _, root := range roots {
		if f := projectFolder(root); !slices.ContainsFunc(folders, func(other *folder) bool { return other.dir == f.dir }) {
			folders = append(folders, f)
		}
	}
	return folders, err
}

// search returns the facts that have all of a query, and those that have at least half of its keywords, each best first.
func (l *library) search(query string) (whole, partial []fact) {
	terms, keywords, now := words.Terms(query), words.Distinct(words.Keywords(query)), time.Now()
	scores, facts := l.bm25(keywords), slices.Clone(l.facts)
	// A common word or a single CJK character is no keyword, and then strength alone decides.
	sortBy(facts, func(f fact) float64 { return (scores[f.document] + 0.01) * f.strength(now) })
	for _, f := range facts {
		switch shared := f.shared(keywords); {
		case len(terms) > 0 && !slices.ContainsFunc(terms, func(t words.Term) bool { return t.Count(f.stream) == 0 }):
			whole = append(whole, f)
		case shared > 0 && 2*shared >= len(keywords) && !strings.Contains(query, `"`):
			partial = append(partial, f)
		}
	}
	return whole, partial
}

func hitsOf(facts []fact, query string, redact func(string) string, partial bool) []recall.Hit {
	terms := words.Terms(query)
	if partial {
		terms = termsOf(words.Distinct(words.Keywords(query)))
	}
	hits := make([]recall.Hit, len(facts))
	for i, f := range facts {
		text := redact(f.text)
		hits[i] = recall.Hit{
			Source: recall.Memory, Time: f.modified, Project: f.folder.root, Scope: string(f.folder.scope),
			Topic: redact(f.topic()), Path: redact(f.path()), Partial: partial, Lines: recall.Quote(text, 1, terms),
		}
		if len(hits[i].Lines) == 0 {
			// Only the topic matches.
			first, _, _ := strings.Cut(redact(f.body), "\n")
			above, _, _ := strings.Cut(text, first)
			hits[i].Lines = []recall.Line{{Number: 1 + strings.Count(above, "\n"), Text: shorten(first, headBytes)}}
		}
	}
	return hits
}
