package policy

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// belowTemp reports whether w is $TMPDIR followed by a fixed path that stays below it.
func belowTemp(w *syntax.Word) bool {
	parts := w.Parts
	if quoted, ok := parts[0].(*syntax.DblQuoted); ok && len(quoted.Parts) > 0 {
		parts = slices.Concat([]syntax.WordPart{quoted.Parts[0], &syntax.DblQuoted{Parts: quoted.Parts[1:]}}, parts[1:])
	}
	var first strings.Builder
	if syntax.NewPrinter().Print(&first, parts[0]) != nil || first.String() != "$TMPDIR" && first.String() != "${TMPDIR}" {
		return false
	}
	rest := evaluate(&syntax.Word{Parts: parts[1:]})
	return rest.kind == literal && strings.HasPrefix(rest.text, "/") && !strings.Contains(rest.text, "..")
}

// keepsTemp reports whether the script, whose text is given, leaves TMPDIR as the sandbox set it.
func (s *script) keepsTemp(text string) bool {
	if strings.Count(text, "TMPDIR") != strings.Count(text, "$TMPDIR")+strings.Count(text, "${TMPDIR}") {
		return false
	}
	return !slices.ContainsFunc(s.parts, func(p *part) bool {
		if len(p.words) == 0 {
			return false
		}
		switch p.words[0].text {
		case "source", ".":
			return true
		case "declare", "typeset", "local", "export", "readonly", "read", "unset", "env":
			return !p.known() || slices.ContainsFunc(p.words, func(w word) bool { return strings.Contains(w.text, "TMPDIR") })
		}
		return p.words[0].kind != literal
	})
}
