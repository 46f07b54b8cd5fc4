package policy

import (
	"errors"
	"path"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/subtree"
)

const globCharacters = `*?[]{}\`

// parsePathPattern cleans a pattern. As in .gitignore, one with no slash but a last one matches at any depth.
func parsePathPattern(text string) (string, error) {
	if !doublestar.ValidatePattern(text) {
		return "", errors.New(`the path pattern has an open bracket; put \ before one that is meant as it is`)
	}
	pattern := path.Clean(text)
	if !strings.Contains(strings.TrimRight(text, "/"), "/") && pattern != "~" && pattern != "." && pattern != ".." && pattern != "/" {
		pattern = "**/" + pattern
	}
	return pattern, nil
}

// splitPattern parts the folders that a pattern names outright from the rest.
func splitPattern(pattern string) (literal, rest string) {
	for i := 0; i < len(pattern); i++ {
		if pattern[i] == '\\' {
			i++
		} else if strings.IndexByte("*?[{", pattern[i]) >= 0 {
			cut := strings.LastIndexByte(pattern[:i], '/') + 1
			return unescape(pattern[:cut]), pattern[cut:]
		}
	}
	return unescape(pattern), ""
}

func literalPrefix(pattern string) string {
	literal, _ := splitPattern(pattern)
	return literal
}

// base returns the folder or file that a pattern starts from.
func (r *Rights) base(pattern string) string {
	literal := literalPrefix(pattern)
	switch {
	case literal == "~" || strings.HasPrefix(literal, "~/"):
		return filepath.Join(r.UserHome, literal[1:])
	case filepath.IsAbs(literal):
		return filepath.Clean(literal)
	}
	return filepath.Join(r.Project, literal)
}

// pathAllowed matches an allow rule. It follows no link in the pattern, or the
// agent could point docs at any folder and write there under file_write(docs/**).
func (r *Rights) pathAllowed(pattern, file string) bool {
	_, rest := splitPattern(pattern)
	return matchBelow(r.base(pattern), rest, file)
}

// pathRestricted matches a deny or ask rule. file has its links resolved, so the
// pattern's are resolved too: .env may be a link to config/local.
func (r *Rights) pathRestricted(pattern, file string) bool {
	base := r.base(pattern)
	_, rest := splitPattern(pattern)
	matches := func(base, rest string) bool {
		if subtree.FoldsCase {
			return matchBelow(strings.ToLower(base), strings.ToLower(rest), strings.ToLower(file))
		}
		return matchBelow(base, rest, file)
	}
	if anywhere, ok := strings.CutPrefix(pattern, "**/"); ok {
		outside := !tool.Within(r.Project, file)
		if matches(base, rest) || outside && matches(filepath.VolumeName(file)+string(filepath.Separator), rest) {
			return true
		}
		base = filepath.Join(r.Project, literalPrefix(anywhere))
		_, rest = splitPattern(anywhere)
	}
	if matches(base, rest) {
		return true
	}
	if base == r.Project {
		return false
	}
	resolved, err := filepath.EvalSymlinks(base)
	return err == nil && resolved != base && matches(resolved, rest)
}

// matchBelow reports whether file, or a folder above it, is what rest names below base.
func matchBelow(base, rest, file string) bool {
	rel, err := filepath.Rel(base, file)
	if err != nil || !filepath.IsLocal(rel) {
		return false
	}
	if rest == "" || rest == "**" {
		return true
	}
	for rel = filepath.ToSlash(rel); rel != "."; rel = path.Dir(rel) {
		if doublestar.MatchUnvalidated(rest, rel) {
			return true
		}
	}
	return false
}

// exactPath returns the pattern that names file and nothing beside it.
func (r *Rights) exactPath(file string) string {
	if rel, err := filepath.Rel(r.Project, file); err == nil && filepath.IsLocal(rel) {
		file = "./" + rel
	}
	var b strings.Builder
	for _, char := range filepath.ToSlash(file) {
		if strings.ContainsRune(globCharacters, char) {
			b.WriteByte('\\')
		}
		b.WriteRune(char)
	}
	return b.String()
}

func unescape(text string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var b strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) {
			i++
		}
		b.WriteByte(text[i])
	}
	return b.String()
}
