package sandbox

import (
	"path/filepath"
	"slices"
	"strings"
)

// inertKeys are the settings that init, clone and submodule write. None names a program.
const inertKeys = ` core.repositoryformatversion core.filemode core.bare core.logallrefupdates core.ignorecase
 core.precomposeunicode core.symlinks core.worktree core.autocrlf core.sparsecheckout core.sparsecheckoutcone
 extensions.objectformat extensions.refstorage user.name user.email commit.gpgsign remote.url remote.fetch
 remote.promisor remote.partialclonefilter branch.remote branch.merge submodule.url submodule.active `

// inertPart returns what may stay of a control file in a git folder that a command created.
func inertPart(path, content string) string {
	switch filepath.Base(path) {
	case "config", "config.worktree":
		return filterConfig(content, func(key string) bool { return slices.Contains(strings.Fields(inertKeys), key) })
	case "commondir":
		if strings.TrimSpace(content) == "../.." && filepath.Base(filepath.Dir(filepath.Dir(path))) == "worktrees" {
			return content
		}
	}
	return ""
}

// sameEffect passes over which branch tracks which, as the owner changes that
// in the course of ordinary work while a background task runs.
func sameEffect(path string, now, wanted controlFile) bool {
	if now == wanted {
		return true
	}
	return filepath.Base(path) == "config" && now.mode == wanted.mode &&
		withoutTracking(now.content) == withoutTracking(wanted.content)
}

func withoutTracking(config string) string {
	var rest strings.Builder
	section := ""
	for line := range strings.Lines(config) {
		key, ok := parseConfigLine(line, &section)
		if !ok || !slices.Contains([]string{"branch.", "branch.remote", "branch.merge"}, key) {
			// A dropped header must not let a line pass under another section.
			rest.WriteString(section + "\x00" + line)
		}
	}
	return rest.String()
}

// filterConfig keeps the section headers and the settings that keep accepts.
func filterConfig(config string, keep func(key string) bool) string {
	var kept strings.Builder
	section := ""
	for line := range strings.Lines(config) {
		if key, ok := parseConfigLine(line, &section); ok && (strings.HasSuffix(key, ".") || keep(key)) {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

// parseConfigLine returns "section.key" for a setting and "section." for a
// header. It refuses the forms that git itself never writes, in which a
// setting could hide: one beside a header, or a continued line.
func parseConfigLine(line string, section *string) (key string, ok bool) {
	line = strings.TrimSpace(line)
	if strings.HasSuffix(line, `\`) {
		return "", false
	}
	if header, isHeader := strings.CutPrefix(line, "["); isHeader {
		if *section = "?"; header == "" || strings.Index(header, "]") != len(header)-1 {
			return "", false
		}
		name, _, _ := strings.Cut(header[:len(header)-1], " ")
		*section = strings.ToLower(name)
		return *section + ".", true
	}
	name, _, _ := strings.Cut(line, "=")
	return *section + "." + strings.ToLower(strings.TrimSpace(name)), true
}
