package cycle

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/dream/proposal"
	"github.com/oa/oa/dream/shift"
)

// A lead is a problem with its evidence, and no change yet.
type lead struct {
	proposal.Idea
	// Sure is set when code has found it, so that the problem is a fact and no model's opinion.
	Sure bool `json:"sure,omitempty"`
	// weight ranks the sure ones.
	weight int
}

func (l lead) key() string { return digest(l.Evidence[0].Path, l.Evidence[0].Quote) }

// A scanner finds the patterns that need no model.
type scanner struct {
	root                         *os.Root
	now                          time.Time
	marker, swallowed, link, due *regexp.Regexp
	// blocks maps a run of lines to where it was first seen.
	blocks map[string]proposal.Citation
	leads  []lead
}

// scan returns the leads, the weightiest first.
func scan(project string, files shelf, now time.Time) ([]lead, error) {
	root, err := os.OpenRoot(project)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	s := &scanner{
		root: root, now: now, blocks: map[string]proposal.Citation{},
		marker:    regexp.MustCompile(`(?:^|#|//|/\*|--|;)\s*(?:[-*] )?(TODO|FIXME|BUG|XXX|HACK)\b(?:\([^)]*\))?[: ]\s*(\S.{9,})`),
		swallowed: regexp.MustCompile(`^\s*except( (Base)?Exception( as \w+)?)?:\s*pass\b|\bcatch\s*(\([^)]*\))?\s*\{\s*\}`),
		link:      regexp.MustCompile(`\]\(([^()\s:#?<{]+\.\w{1,8})(#[^)]*)?\)`),
		due:       regexp.MustCompile(`(?i)^\s*[-*] \[ \] .*\b(?:by|due|before|deadline)\W{1,3}(\d{4}-\d\d-\d\d)`),
	}
	for _, f := range files {
		switch {
		case isProse(f.path):
			s.prose(f)
		case !isTest(f.path) && !isData(f.path):
			s.code(f)
			s.copies(f)
		}
	}
	slices.SortStableFunc(s.leads, func(a, b lead) int { return cmp.Compare(b.weight, a.weight) })
	return s.leads, nil
}

func (s *scanner) add(weight int, problem string, evidence ...proposal.Citation) {
	s.leads = append(s.leads, lead{proposal.Idea{Problem: problem, Evidence: evidence}, true, weight})
}

func (s *scanner) code(f file) {
	for i, line := range f.lines {
		s.anyLine(f, i)
		if !strings.Contains(line, "except") && !strings.Contains(line, "catch") {
			continue
		}
		two := strings.Join(f.lines[i:min(i+2, len(f.lines))], " ")
		if at := s.swallowed.FindStringIndex(two); at != nil && at[0] < len(line) {
			s.add(4, "Every error is caught here and thrown away, so a failure goes unnoticed.", f.cite(i+1))
		}
	}
}

func (s *scanner) anyLine(f file, i int) {
	line := f.lines[i]
	if strings.HasPrefix(line, "<<<<<<< ") {
		s.add(6, "A merge conflict was left unresolved here.", f.cite(i+1))
	}
	if !slices.ContainsFunc([]string{"TODO", "FIXME", "BUG", "XXX", "HACK"}, func(word string) bool { return strings.Contains(line, word) }) {
		return
	}
	if m := s.marker.FindStringSubmatch(line); m != nil {
		weight := map[string]int{"FIXME": 5, "BUG": 5}[m[1]]
		s.add(max(weight, 1), fmt.Sprintf("An open %s says: %s", m[1], shift.OneLine(m[2], 200)), f.cite(i+1))
	}
}

func (s *scanner) prose(f file) {
	fenced := false
	for i, line := range f.lines {
		if strings.HasPrefix(strings.TrimSpace(line), "```") {
			fenced = !fenced
		}
		if fenced {
			continue
		}
		s.anyLine(f, i)
		if m := s.due.FindStringSubmatch(line); m != nil && m[1] < s.now.Format(time.DateOnly) {
			s.add(3, "This task was due on "+m[1]+" and is still open.", f.cite(i+1))
		}
		for _, m := range s.link.FindAllStringSubmatchIndex(line, -1) {
			if target := line[m[2]:m[3]]; strings.Count(line[:m[0]], "`")%2 == 0 && s.broken(f.path, target) {
				s.add(3, "The link to "+target+" leads to no file.", f.cite(i+1))
			}
		}
	}
}

// broken leaves out links that a site's generator resolves, and those that leave the project.
func (s *scanner) broken(from, target string) bool {
	target, err := url.PathUnescape(target)
	if err != nil || strings.HasPrefix(target, "/") || path.Ext(target) == ".html" {
		return false
	}
	_, near := s.root.Lstat(path.Join(path.Dir(from), target))
	_, top := s.root.Lstat(target)
	return os.IsNotExist(near) && top != nil
}

// copies finds the first long run of lines in a file that stands somewhere else too.
func (s *scanner) copies(f file) {
	const run, leastBytes = 10, 300
	found := false
	for i := 0; i+run <= len(f.lines) && len(s.blocks) < 200_000; i++ {
		block := strings.Join(strings.Fields(strings.Join(f.lines[i:i+run], " ")), " ")
		// Licences and lists of imports are meant to be alike.
		if len(block) < leastBytes || len(strings.TrimSpace(f.lines[i])) < 12 || strings.Count(block, "(") < run/2 || strings.Contains(block, "icense") {
			continue
		}
		key := digest(block)
		if first, ok := s.blocks[key]; !ok {
			s.blocks[key] = f.cite(i + 1)
		} else if !found && (first.Path != f.path || i+1-first.Line >= run) {
			found = true
			s.add(2, fmt.Sprintf("At least %d lines here are a copy of those at %s, so a fix to one misses the other.", run, first), f.cite(i+1), first)
		}
	}
}
