package cycle

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/oa/oa/dream/proposal"
	"github.com/oa/oa/dream/shift"
)

const maxQuote = 160

func quoteOf(line string) string { return shift.OneLine(line, maxQuote) }

func (f file) cite(line int) proposal.Citation {
	return proposal.Citation{Path: f.path, Line: line, Quote: quoteOf(f.lines[line-1])}
}

// locate finds a quotation in its file, nearest to the line that was given. Models miscount lines, so the words decide.
func (files shelf) locate(c proposal.Citation) (proposal.Citation, bool) {
	const leastPart = 8
	f := files.find(path.Clean(strings.TrimSpace(c.Path)))
	first, _, _ := strings.Cut(strings.TrimSpace(c.Quote), "\n")
	if number, rest, ok := strings.Cut(first, "| "); ok && number != "" && strings.Trim(number, "0123456789") == "" {
		first = rest
	}
	quote, best := strings.TrimSuffix(quoteOf(first), "…"), 0
	for i, line := range f.lines {
		line = strings.Join(strings.Fields(line), " ")
		matches := quote != "" && (line == quote || len(quote) >= leastPart && strings.Contains(line, quote))
		if matches && (best == 0 || distance(i+1, c.Line) < distance(best, c.Line)) {
			best = i + 1
		}
	}
	if best == 0 {
		return c, false
	}
	return f.cite(best), true
}

func distance(a, b int) int { return max(a-b, b-a) }

// verify returns an idea with its citations as they are now, or says what is wrong with it.
func (files shelf) verify(idea proposal.Idea) (_ proposal.Idea, fault string) {
	var evidence []proposal.Citation
	for i, c := range idea.Evidence {
		if found, ok := files.locate(c); ok && !slices.Contains(evidence, found) {
			evidence = append(evidence, found)
		} else if i == 0 {
			break
		}
	}
	if idea.Evidence = evidence; len(evidence) == 0 {
		return idea, "it cites a line that is not there"
	}
	for _, m := range regexp.MustCompile(`([\w./-]+\.[A-Za-z]\w*):(\d+)`).FindAllStringSubmatch(idea.Title+" "+idea.Problem+" "+idea.Change, -1) {
		line, _ := strconv.Atoi(m[2])
		isAddress := strings.HasPrefix(m[1], "//")
		if !isAddress && !slices.ContainsFunc(files, func(f file) bool {
			return strings.HasSuffix("/"+f.path, "/"+path.Clean(m[1])) && line >= 1 && line <= len(f.lines)
		}) {
			return idea, fmt.Sprintf("it cites %s, which is not there", m[0])
		}
	}
	return idea, ""
}

// trivial says why a model's complaint deserves no further question, or "".
func trivial(l lead) string {
	if l.Sure {
		return ""
	}
	for _, m := range regexp.MustCompile(`(\S+) (?:instead of|rather than) (\S+)`).FindAllStringSubmatch(l.Problem, -1) {
		if strings.Trim(m[1], ".,") == strings.Trim(m[2], ".,") {
			return "it asks for what is there already"
		}
	}
	style := regexp.MustCompile(`(?i)\b(readability|naming conventions?|PEP ?8|more descriptive|not (properly|well) (formatted|indented|documented)|(missing|lacks|has no) (a )?(comments?|docstrings?))\b`)
	if !isProse(l.Evidence[0].Path) && style.MatchString(l.Problem) {
		return "it is a matter of style"
	}
	return ""
}

// vague says why an idea is too thin to act on, if it is. context is the text around its evidence.
func vague(l lead, context passage) string {
	problem, change := proposal.TermsOf(l.Problem), proposal.TermsOf(l.Change)
	own := proposal.TermsOf(context.Path + " " + strings.Join(context.Lines, " "))
	switch {
	case l.Title == "" || len(problem) < 3 || len(change) < 2:
		return "it says too little"
	case regexp.MustCompile(`(?i)^(remove|delete) (the |this )?\W?(TODO|FIXME|comment)\b`).MatchString(l.Change) && !strings.Contains(l.Change, " and "):
		return "it only deletes a remark"
	case strings.Contains(strings.Join(strings.Fields(strings.Join(context.Lines, " ")), " "), l.Change):
		return "its change is in the file already"
	case problem.Likeness(change) > 0.9:
		return "its change only repeats its problem"
	case !l.Sure && l.Terms().Shared(own) < 2:
		return "it is not about the lines that it cites"
	}
	return ""
}
