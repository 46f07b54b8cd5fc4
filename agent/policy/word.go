package policy

import (
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A certainty is how much of a word is known before the command runs.
type certainty int

const (
	literal certainty = iota
	// glob is a file pattern: the text is known, and the names that it will become are not.
	glob
	unknown
)

// A word is one argument with its quoting undone.
type word struct {
	text string
	kind certainty
	// pattern is text with a backslash before each wildcard that was quoted.
	pattern string
}

func literalWord(text string) word { return word{text: text, pattern: escapeWildcards(text)} }

func escapeWildcards(text string) string {
	if !strings.ContainsAny(text, `*?[\`) {
		return text
	}
	return strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`).Replace(text)
}

func evaluate(w *syntax.Word) word {
	var pattern, unquoted strings.Builder
	for _, part := range w.Parts {
		switch part := part.(type) {
		case *syntax.Lit:
			pattern.WriteString(part.Value)
			unquoted.WriteString(withoutEscaped(part.Value))
		case *syntax.SglQuoted:
			if part.Dollar && strings.Contains(part.Value, `\`) {
				return word{kind: unknown}
			}
			pattern.WriteString(escapeWildcards(part.Value))
			unquoted.WriteByte('_')
		case *syntax.DblQuoted:
			text, ok := doubleQuoted(part)
			if !ok {
				return word{kind: unknown}
			}
			pattern.WriteString(escapeWildcards(text))
			unquoted.WriteByte('_')
		default:
			return word{kind: unknown}
		}
	}
	result := word{text: unescape(pattern.String()), pattern: pattern.String()}
	bare := unquoted.String()
	_, braced, _ := strings.Cut(bare, "{")
	_, bracketed, _ := strings.Cut(bare, "[")
	switch {
	case strings.Contains(braced, "}") && (strings.Contains(braced, ",") || strings.Contains(braced, "..")):
		result.kind = unknown
	case strings.HasPrefix(bare, "~") && bare != "~" && !strings.HasPrefix(bare, "~/"):
		result.kind = unknown
	case strings.ContainsAny(bare, "*?") || strings.Contains(bracketed, "]"):
		result.kind = glob
	}
	// A quoted ~ is a folder of that name, and must not be taken for the home.
	if strings.HasPrefix(result.text, "~") && !strings.HasPrefix(bare, "~") {
		result.text, result.pattern = "./"+result.text, "./"+result.pattern
	}
	return result
}

func withoutEscaped(text string) string {
	var b strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' {
			i++
			b.WriteByte('_')
		} else {
			b.WriteByte(text[i])
		}
	}
	return b.String()
}

func doubleQuoted(quoted *syntax.DblQuoted) (text string, known bool) {
	var b strings.Builder
	for _, part := range quoted.Parts {
		lit, ok := part.(*syntax.Lit)
		if !ok || quoted.Dollar {
			return "", false
		}
		for i := 0; i < len(lit.Value); i++ {
			if lit.Value[i] == '\\' && i+1 < len(lit.Value) && strings.IndexByte("$`\"\\", lit.Value[i+1]) >= 0 {
				i++
			}
			b.WriteByte(lit.Value[i])
		}
	}
	return b.String(), true
}

// program is the name that rm, /bin/rm and RM.exe have in common.
func (w word) program() string {
	return strings.TrimSuffix(strings.ToLower(path.Base(strings.ReplaceAll(w.text, `\`, "/"))), ".exe")
}

func (w word) isFlag() bool { return w.kind != unknown && len(w.text) > 1 && w.text[0] == '-' }

func (w word) isAssignment() bool {
	name, _, found := strings.Cut(w.text, "=")
	return w.kind != unknown && found && name != "" && !strings.ContainsFunc(name, func(r rune) bool { return !isNameRune(r) })
}

// quoted writes a literal word so that a rule reads it back as the same.
func (w word) quoted() string {
	special := func(r rune) bool { return !isNameRune(r) && !strings.ContainsRune("-./:=,@%+~", r) }
	if w.text != "" && !strings.ContainsFunc(w.text, special) {
		return w.text
	}
	if rest, ok := strings.CutPrefix(w.text, "~/"); ok {
		return "~/" + singleQuote(rest)
	}
	return singleQuote(w.text)
}
