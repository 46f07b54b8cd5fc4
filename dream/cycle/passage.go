package cycle

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/oa/oa/dream/proposal"
)

// A passage is a run of a file's lines that fits into one question.
type passage struct {
	Path  string   `json:"path"`
	First int      `json:"first"`
	Lines []string `json:"lines"`
}

func (p passage) key() string { return digest(p.Path, strings.Join(p.Lines, "\n")) }

func (p passage) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "File %s:\n", p.Path)
	for i, line := range p.Lines {
		if strings.TrimSpace(line) != "" {
			fmt.Fprintf(&text, "%d| %s\n", p.First+i, line)
		}
	}
	return text.String()
}

// substance returns the lines in which a fault can lie. In code those are no imports, comments or lone words, which a small model would pick on.
func (p passage) substance() (lines []string) {
	for _, line := range p.Lines {
		line = strings.TrimSpace(line)
		begins := func(prefix string) bool { return strings.HasPrefix(line, prefix) }
		inert := slices.ContainsFunc([]string{"import ", "from ", "package ", "use ", "using ", "#", "//", "/*", "* ", `"""`, "__", "@"}, begins)
		if len(line) > 5 && (isProse(p.Path) || !inert && strings.ContainsAny(line, "=([<>:+*/|$")) {
			lines = append(lines, line)
		}
	}
	return lines
}

// passages cuts a file into pieces of at most size bytes, where it can before a line that begins something at the margin.
func (f file) passages(size int) (all []passage) {
	for start := 0; start < len(f.lines); {
		end, seam := start, 0
		for used := 0; end < len(f.lines) && (end == start || used+len(f.lines[end]) <= size); end++ {
			if line := f.lines[end]; used > size/3 && f.lines[end-1] == "" && line != "" && line[0] != ' ' && line[0] != '\t' {
				seam = end
			}
			used += len(f.lines[end]) + len("000| \n")
		}
		if end < len(f.lines) && seam > 0 {
			end = seam
		}
		p := passage{f.path, start + 1, slices.Clone(f.lines[start:end])}
		p.Lines[0] = clip(p.Lines[0], size)
		all, start = append(all, p), end
	}
	return all
}

// around returns the lines on both sides of one, within size bytes.
func (f file) around(line, size int) passage {
	const reach = 25
	from, to := line-1, line
	used := len(f.lines[from])
	for range reach {
		if from > 0 && used+len(f.lines[from-1]) < size {
			from--
			used += len(f.lines[from])
		}
		if to < len(f.lines) && used+len(f.lines[to]) < size {
			used += len(f.lines[to])
			to++
		}
	}
	p := passage{f.path, from + 1, slices.Clone(f.lines[from:to])}
	p.Lines[0] = clip(p.Lines[0], size)
	return p
}

// A reading is what deep sleep is to read.
type reading struct {
	Passages []passage `json:"passages"`
	// Unread counts the passages that no dream has read, beside those.
	Unread int `json:"unread"`
}

// An interest says what makes a passage worth reading.
type interest struct {
	question       proposal.Terms
	changed, named []string
	seen           map[string]bool
}

// choose returns the best passages: what the question is about, what is unread, what changed. It spreads them over files.
func (in interest) choose(files shelf, size, count int) (r reading) {
	type scored struct {
		passage
		score float64
	}
	var all []scored
	best := func(a, b scored) int { return cmp.Compare(b.score, a.score) }
	files = slices.Clone(files)
	slices.SortStableFunc(files, func(a, b file) int { return b.modified.Compare(a.modified) })
	for _, f := range files {
		base, first := in.weigh(f.path), len(all)
		for _, p := range f.passages(size) {
			// A file's header, or a few lines, seldom hold a fault.
			score := base + 4*min(float64(len(strings.Join(p.substance(), "")))/float64(min(size, 2000)), 1)
			if len(in.question) > 0 {
				score += 30 * float64(in.question.Shared(proposal.TermsOf(p.Path+" "+strings.Join(p.Lines, " ")))) / float64(len(in.question))
			}
			if !in.seen[p.key()] {
				score, r.Unread = score+12, r.Unread+1
			}
			all = append(all, scored{p, score})
		}
		own := all[first:]
		slices.SortStableFunc(own, best)
		for i := range own {
			own[i].score -= min(float64(i)/2, 4)
		}
	}
	slices.SortStableFunc(all, best)
	for _, p := range all[:min(len(all), count)] {
		if r.Passages = append(r.Passages, p.passage); !in.seen[p.key()] {
			r.Unread--
		}
	}
	return r
}

func (in interest) weigh(name string) (score float64) {
	if _, changed := slices.BinarySearch(in.changed, name); changed {
		score += 6
	}
	if slices.Contains(in.named, name) {
		score += 4
	}
	switch {
	case isData(name), strings.HasPrefix(name, "."):
		score -= 5
	case isTest(name):
		score -= 3
	case isProse(name):
		score--
	}
	return score
}
