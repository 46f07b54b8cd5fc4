package policy

import (
	"errors"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A commandPattern is the words of one simple command, in which * stands for any
// text. A last word that is * alone stands for any further arguments, or none.
type commandPattern struct {
	env, words []word
	rest       bool
}

func parseCommandPattern(text string) (commandPattern, error) {
	var p commandPattern
	for w, err := range syntax.NewParser(syntax.Variant(syntax.LangBash)).WordsSeq(strings.NewReader(text)) {
		if err != nil {
			return p, errors.New("a rule names one command, with its quotes closed and no &&, |, ; or >; write a rule for each part")
		}
		switch next := evaluate(w); {
		case next.kind == unknown:
			return p, errors.New("a rule cannot hold variables, substitutions or braces; use * for what varies")
		case len(p.words) == 0 && next.isAssignment():
			p.env = append(p.env, next)
		default:
			p.words = append(p.words, next)
		}
	}
	p.env = slices.DeleteFunc(p.env, isHarmless)
	if last := len(p.words) - 1; last >= 0 && p.words[last].pattern == "*" {
		p.words, p.rest = p.words[:last], true
	}
	if p.empty() {
		return p, errors.New("it names no command")
	}
	if len(p.words) == 1 && strings.HasSuffix(p.words[0].pattern, ":*") {
		return p, errors.New("for any arguments, end the rule with a space and *")
	}
	return p, nil
}

func (c commandPattern) empty() bool { return len(c.env)+len(c.words) == 0 && !c.rest }

// literalWords counts the words before the first wildcard.
func (c commandPattern) literalWords() int {
	if i := slices.IndexFunc(c.words, func(w word) bool { return w.kind != literal }); i >= 0 {
		return i
	}
	return len(c.words)
}

// covers matches an allow rule, word for word.
func (c commandPattern) covers(p *part) bool {
	if !p.known() || len(p.words) < len(c.words) || !c.rest && len(p.words) > len(c.words) {
		return false
	}
	everything := len(c.env)+len(c.words) == 0
	return everything || slices.EqualFunc(c.env, p.env, wordCovers) && slices.EqualFunc(c.words, p.words[:len(c.words)], wordCovers)
}

func wordCovers(pattern, w word) bool {
	if pattern.kind == literal {
		return w.kind == literal && w.text == pattern.text
	}
	// build/* is not meant to reach build/../../photos.
	climbs := slices.ContainsFunc(strings.Split(w.pattern, "/"), func(name string) bool {
		return strings.HasPrefix(unescape(name), ".") && wildcardMatch(name, "..")
	})
	return !climbs && wildcardMatch(pattern.pattern, w.text)
}

// wildcardMatch is path.Match with a * that also matches a slash.
func wildcardMatch(pattern, text string) bool {
	const slash = "\x00"
	ok, _ := path.Match(strings.ReplaceAll(pattern, "/", slash), strings.ReplaceAll(text, "/", slash))
	return ok
}

// A likelihood is the answer of a deny or ask rule.
type likelihood int

const (
	never likelihood = iota
	maybe
	surely
)

// catches matches a deny or ask rule, loosely: the program by its base name, options
// in any order and grouping, and the other words in order, with anything between and after.
func (c commandPattern) catches(p *part) likelihood {
	result := surely
	for _, want := range c.env {
		result = min(result, best(p.env, func(w word) likelihood { return wordMatch(want, w) }))
	}
	if len(c.words) == 0 {
		return result
	}
	switch {
	case len(p.words) == 0:
		return never
	case p.words[0].kind != literal:
		return maybe
	case !wildcardMatch(c.words[0].program(), p.words[0].program()) && c.words[0].program() != p.words[0].program():
		return never
	}
	args := p.words[1:]
	var operands []word
	for _, want := range c.words[1:] {
		if want.isFlag() {
			result = min(result, hasFlag(args, want))
		} else {
			operands = append(operands, want)
		}
	}
	return min(result, hasOperands(args, operands, hasSubcommands(p.words[0].program())))
}

func best(words []word, match func(word) likelihood) likelihood {
	result := never
	for _, w := range words {
		result = max(result, match(w))
	}
	return result
}

func wordMatch(want, w word) likelihood {
	switch {
	case w.kind == unknown:
		return maybe
	case want.text == w.text, w.text != "" && path.Clean(want.text) == path.Clean(w.text),
		want.kind == glob && (wildcardMatch(want.pattern, w.text) || wildcardMatch(want.pattern, path.Clean(w.text))):
		return surely
	case w.kind == glob && (want.kind == glob || wildcardMatch(w.pattern, want.text)):
		return maybe
	}
	return never
}

func hasFlag(args []word, want word) likelihood {
	if strings.HasPrefix(want.text, "--") || want.kind != literal {
		return best(args, func(w word) likelihood {
			if strings.HasPrefix(w.text, want.text+"=") {
				return surely
			}
			return wordMatch(want, w)
		})
	}
	result := surely
	for _, letter := range want.text[1:] {
		result = min(result, best(args, func(w word) likelihood {
			switch {
			case w.kind == unknown:
				return maybe
			case w.isFlag() && w.text[1] != '-' && strings.ContainsRune(w.text, letter):
				return surely
			}
			return never
		}))
	}
	return result
}

// hasOperands finds wanted among args, in order. When anchored, only options and
// their values may come before the first: `git -C x push` is a push, `git stash push` is not.
func hasOperands(args, wanted []word, anchored bool) likelihood {
	// reached[n] is how likely it is that the first n of wanted have been seen.
	reached := make([]likelihood, len(wanted)+1)
	reached[0] = surely
	for i, arg := range args {
		for n, want := range slices.Backward(wanted) {
			reached[n+1] = max(reached[n+1], min(reached[n], wordMatch(want, arg)))
			if arg.kind == unknown {
				reached[len(wanted)] = max(reached[len(wanted)], min(reached[n], maybe))
			}
		}
		mayBeValue := i > 0 && args[i-1].isFlag()
		if anchored && len(wanted) > 0 && !arg.isFlag() && !mayBeValue && !strings.HasPrefix(arg.text, "+") {
			reached[0] = never
		}
	}
	return reached[len(wanted)]
}

func hasSubcommands(program string) bool {
	switch program {
	case "git", "gh", "go", "cargo", "npm", "pnpm", "pip", "pip3", "apt", "apt-get", "brew", "kubectl", "helm", "terraform", "systemctl":
		return true
	}
	return false
}
