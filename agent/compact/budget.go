package compact

import "github.com/oa/oa/agent/history"

// A budget hands out tokens.
type budget int

// takes spends what a line costs, if that much is left.
func (b *budget) takes(line string) bool {
	// No tokenizer gets more than this many bytes into a token, so a huge text need not be measured.
	const bytesPerToken = 20
	if len(line) > int(*b)*bytesPerToken {
		return false
	}
	cost := budget(history.Measure(line).Tokens + 1)
	if cost > *b {
		return false
	}
	*b -= cost
	return true
}

// newest returns as many of the last lines as fit.
func (b *budget) newest(lines []string) []string {
	at := len(lines)
	for at > 0 && b.takes(lines[at-1]) {
		at--
	}
	return lines[at:]
}

// part is newest, with only one of so many shares of the budget.
func (b *budget) part(shares budget, lines []string) []string {
	share := *b / shares
	*b -= share
	lines = share.newest(lines)
	*b += share
	return lines
}

// fromBothEnds orders places as the last, the first, the last but one, and so on.
// Of too many things said, the oldest set the terms and the newest bear on the work.
func fromBothEnds(places []int) []int {
	ordered := make([]int, len(places))
	for n := range places {
		if ordered[n] = places[n/2]; n%2 == 0 {
			ordered[n] = places[len(places)-1-n/2]
		}
	}
	return ordered
}

// keep copies those of the lines at some places that fit, from both ends.
func (b *budget) keep(kept, lines []string, places []int) {
	for _, at := range fromBothEnds(places) {
		if b.takes(lines[at]) {
			kept[at] = lines[at]
		}
	}
}

// excerpt shortens a text to one line of at most so many tokens.
func excerpt(text string, tokens int) string {
	for limit := tokens * 5; ; limit = limit * 3 / 4 {
		if line := history.Excerpt(text, limit); limit < 16 || history.Measure(line).Tokens <= tokens {
			return line
		}
	}
}
