// Package robots reads robots.txt as RFC 9309 has it, with the customary Crawl-delay.
package robots

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

// MaxBytes is how much of a file counts.
const MaxBytes = 512 << 10

// Rules are what a site asks of one robot. The zero value allows everything.
type Rules struct {
	// Delay is the pause that is wanted between requests.
	Delay time.Duration
	rules []rule
}

type rule struct {
	pattern string
	allow   bool
}

// Parse returns the rules of all groups that name the product, or if there is none, of those for every robot.
func Parse(text, product string) Rules {
	if len(text) > MaxBytes {
		// Half a line could allow more than the whole.
		text = text[:strings.LastIndexAny(text[:MaxBytes], "\r\n")+1]
	}
	var own, general Rules
	var named, inAgents bool
	var group []*Rules
	for line := range strings.FieldsFuncSeq(strings.TrimPrefix(text, "\ufeff"), func(r rune) bool { return r == '\n' || r == '\r' }) {
		line, _, _ = strings.Cut(line, "#")
		key, value, _ := strings.Cut(line, ":")
		key, value = strings.ToLower(strings.TrimSpace(key)), strings.TrimSpace(value)
		switch key {
		case "user-agent":
			if !inAgents {
				group, inAgents = nil, true
			}
			if token := productToken(value); token == "*" {
				group = appendOnce(group, &general)
			} else if strings.EqualFold(token, product) {
				group, named = appendOnce(group, &own), true
			}
		case "allow", "disallow", "crawl-delay":
			inAgents = false
			for _, rules := range group {
				rules.add(key, value)
			}
		}
	}
	if named {
		return own
	}
	return general
}

func appendOnce(group []*Rules, rules *Rules) []*Rules {
	if slices.Contains(group, rules) {
		return group
	}
	return append(group, rules)
}

func productToken(agent string) string {
	if end := strings.IndexAny(agent, "/ \t"); end >= 0 {
		return agent[:end]
	}
	return agent
}

func (r *Rules) add(key, value string) {
	const day = 24 * 60 * 60
	if key == "crawl-delay" {
		if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds > 0 {
			r.Delay = max(r.Delay, time.Duration(min(seconds, day)*float64(time.Second)))
		}
	} else if value != "" {
		r.rules = append(r.rules, rule{normal(value), key == "allow"})
	}
}

// Allows reports whether the address may be fetched: the longest rule that matches decides, and Allow wins a tie.
func (r Rules) Allows(address *url.URL) bool {
	path := literal(normal(address.RequestURI()))
	best := rule{allow: true}
	for _, rule := range r.rules {
		if longer := len(rule.pattern) - len(best.pattern); (longer > 0 || longer == 0 && rule.allow) && matches(rule.pattern, path) {
			best = rule
		}
	}
	return best.allow || path == "/robots.txt"
}

func matches(pattern, path string) bool {
	pattern, anchored := strings.CutSuffix(pattern, "$")
	parts := strings.Split(pattern, "*")
	rest, ok := strings.CutPrefix(path, literal(parts[0]))
	for i := 1; ok && i < len(parts); i++ {
		part := literal(parts[i])
		if anchored && i == len(parts)-1 {
			return strings.HasSuffix(rest, part)
		}
		_, rest, ok = strings.Cut(rest, part)
	}
	return ok && (!anchored || rest == "")
}

// literal undoes the escapes in which a rule has to write a star or a dollar sign that it means as such.
func literal(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "%2A", "*"), "%24", "$")
}

// normal gives a path one spelling: what is not ASCII is escaped, and what needs no escape has none.
func normal(path string) string {
	var out strings.Builder
	for i := 0; i < len(path); i++ {
		c, escape := path[i], path[i] <= ' ' || path[i] > '~'
		if c == '%' && i+2 < len(path) {
			if value, err := strconv.ParseUint(path[i+1:i+3], 16, 8); err == nil {
				c, i = byte(value), i+2
				escape = !unreserved(c)
			}
		}
		if escape {
			fmt.Fprintf(&out, "%%%02X", c)
		} else {
			out.WriteByte(c)
		}
	}
	return out.String()
}

func unreserved(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || strings.IndexByte("-._~", c) >= 0
}
