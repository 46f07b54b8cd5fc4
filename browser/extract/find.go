package extract

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// excerptBytes is about how much is shown of the text around a match.
const excerptBytes = 400

// A Match is a passage of a page, which is counted from 1.
type Match struct {
	Page int    `json:"page"`
	Text string `json:"text"`
}

// Find returns the passages that hold a phrase, headings first, or else those that hold most of its words.
// Case, Markdown's marks and the addresses of links are ignored.
func Find(pages []string, phrase string) []Match { return find(pages, phrase, excerptBytes) }

// FindToFill is Find with longer passages, if there are so few that they leave much of room unused.
func FindToFill(pages []string, phrase string, room int) []Match {
	const longest = 3000
	matches := Find(pages, phrase)
	if share := min(room*9/10/max(len(matches), 1), longest); share > excerptBytes && matches != nil {
		return find(pages, phrase, share)
	}
	return matches
}

func find(pages []string, phrase string, length int) []Match {
	phrase = searchable(phrase)
	if phrase == "" {
		return nil
	}
	words := strings.Fields(phrase)
	type scored struct {
		Match
		score int
	}
	var found []scored
	exact := len(words) + 1
	for number, page := range pages {
		lines := passages(page)
		for i := 0; i < len(lines); i++ {
			line := searchable(lines[i])
			var score int
			if strings.Contains(line, phrase) {
				score = exact
				if strings.HasPrefix(lines[i], "#") {
					score++
				}
			} else {
				score = len(slices.DeleteFunc(slices.Clone(words), func(word string) bool { return !strings.Contains(line, word) }))
			}
			if score*2 <= len(words) {
				continue
			}
			// What answers a question often follows the line that names it.
			text := lines[i]
			for next := i + 1; next < len(lines) && len(text)+len(lines[next]) < length && !strings.HasPrefix(lines[next], "#"); next++ {
				if strings.Contains(searchable(lines[next]), phrase) && score < exact {
					break
				}
				text, i = text+"\n"+lines[next], next
			}
			found = append(found, scored{Match{number + 1, text}, score})
		}
	}
	slices.SortStableFunc(found, func(a, b scored) int { return cmp.Compare(b.score, a.score) })
	var matches []Match
	for _, f := range found {
		if f.score >= exact || found[0].score < exact {
			matches = append(matches, f.Match)
		}
	}
	return matches
}

// passages are the lines of a page that have text, with long ones in pieces.
func passages(page string) (lines []string) {
	for line := range strings.SplitSeq(page, "\n") {
		for len(line) > 2*excerptBytes {
			cut := cutAt(line, excerptBytes)
			if sentence := strings.LastIndex(line[:cut], ". "); sentence > cut/2 {
				cut = sentence + 2
			}
			lines, line = append(lines, line[:cut]), line[cut:]
		}
		if strings.TrimSpace(line) != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

func searchable(text string) string {
	return strings.Join(strings.Fields(strings.Map(func(r rune) rune {
		if strings.ContainsRune("*`[]\"“”", r) {
			return -1
		}
		return unicode.ToLower(r)
	}, Unlinked(text))), " ")
}
