package scheduler

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/scheduler/desk"
)

var budgetPart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:[\s,;]|and\b)*(\$)?\s*((?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?|\.\d+)\s*((?:[km]\s*)?tokens?|[a-z]*)[\s,;]*`)
})

// withBudget returns b with the bounds that a text names, such as "10m, 20k tokens, $0.50". "default" removes all.
func withBudget(b desk.Budget, text string) (desk.Budget, error) {
	rest := strings.ToLower(strings.TrimSpace(text))
	if rest == "default" {
		return desk.Budget{}, nil
	}
	var span time.Duration
	for rest != "" {
		m := budgetPart().FindStringSubmatch(rest)
		if m == nil {
			return b, badBudget(text)
		}
		rest = rest[len(m[0]):]
		n, _ := strconv.ParseFloat(strings.ReplaceAll(m[2], ",", ""), 64)
		const most = 1e9
		if n <= 0 || n > most {
			return b, badBudget(text)
		}
		switch unit := m[1] + strings.ReplaceAll(m[3], " ", ""); unit {
		case "$", "usd", "dollar", "dollars":
			b.Money = n
		case "token", "tokens":
			b.Tokens = max(int(n), 1)
		case "k", "ktoken", "ktokens":
			b.Tokens = max(int(n*1e3), 1)
		case "mtoken", "mtokens":
			b.Tokens = max(int(n*1e6), 1)
		default:
			const year = 365 * 24 * time.Hour
			length := unitOfTime(unit)
			if length == 0 || n*float64(length) > float64(year) {
				return b, badBudget(text)
			}
			span += time.Duration(n * float64(length))
			b.Time = span
		}
	}
	return b, nil
}

func unitOfTime(word string) time.Duration {
	switch word {
	case "s", "sec", "secs", "second", "seconds":
		return time.Second
	case "m", "min", "mins", "minute", "minutes":
		return time.Minute
	case "h", "hr", "hrs", "hour", "hours":
		return time.Hour
	}
	return 0
}

func badBudget(text string) error {
	return feature.Usagef(`%q is no budget; give a time, tokens or dollars, each above zero and with its unit, as in "10m, 20k tokens, $0.50"`, text)
}

// budgetWords names the bounds that are set.
func budgetWords(b desk.Budget) string {
	var parts []string
	if b.Time > 0 {
		parts = append(parts, spanWords(b.Time))
	}
	if b.Tokens > 0 {
		parts = append(parts, humanize.Comma(int64(b.Tokens))+" tokens")
	}
	if b.Money > 0 {
		parts = append(parts, "$"+humanize.FtoaWithDigits(b.Money, 4))
	}
	return strings.Join(parts, ", ")
}

// spanWords is Duration.String without its trailing zeros: 10m for 10m0s.
func spanWords(d time.Duration) string {
	text := d.String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	if strings.HasSuffix(text, "h0m") {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}
