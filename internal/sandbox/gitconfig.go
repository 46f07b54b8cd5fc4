package sandbox

import (
	"cmp"
	_ "embed"
	"path/filepath"
	"slices"
	"strings"
)

//go:embed gitsettings.txt
var inertSettingList string

// A configEntry is a header, a setting or a comment in one of git's configuration files.
type configEntry struct {
	text string
	// under identifies the section, subsection included.
	under string
	// key is "section.name" for a setting, "" for a header or a comment, and unclearKey otherwise.
	key, value string
}

// unclearKey marks the forms that git itself never writes, in which a setting
// could hide: one beside a header, or a continued line.
const unclearKey = "?"

func parseConfig(config string) (parsed []configEntry) {
	var text, under, section string
	for rest := config; rest != ""; {
		line, after, _ := strings.Cut(rest, "\n")
		text, rest = text+rest[:len(rest)-len(after)], after
		line = strings.TrimSpace(line)
		if strings.HasSuffix(line, `\`) && rest != "" {
			continue
		}
		entry := configEntry{text: text, under: under}
		switch isHeader := strings.HasPrefix(line, "["); {
		case strings.Contains(strings.TrimSuffix(text, "\n"), "\n"), strings.HasSuffix(line, `\`),
			isHeader && strings.Index(line, "]") != len(line)-1:
			entry.key, section, under = unclearKey, unclearKey, under+"\n"+text
		case isHeader:
			name, _, _ := strings.Cut(line[1:len(line)-1], " ")
			section, under = strings.ToLower(name), line
		case line != "" && line[0] != '#' && line[0] != ';':
			name, value, _ := strings.Cut(line, "=")
			entry.key, entry.value = section+"."+strings.ToLower(strings.TrimSpace(name)), strings.TrimSpace(value)
		}
		parsed, text = append(parsed, entry), ""
	}
	return parsed
}

// inertConfig returns the configuration now, less what was added since before
// and could run a program. isNew is set for a git folder that did not exist before.
func inertConfig(before, now string, isNew bool) string {
	if now == before {
		return now
	}
	old, inertKeys := parseConfig(before), strings.Fields(strings.Join(entries(inertSettingList), " "))
	var kept strings.Builder
	var dropped []configEntry
	current := parseConfig(now)
	for _, entry := range current {
		if entry.inert(inertKeys, isNew) || slices.Contains(old, entry) {
			kept.WriteString(entry.text)
		} else {
			dropped = append(dropped, entry)
		}
	}
	for _, entry := range old {
		overwrote := func(e configEntry) bool { return e.under == entry.under && e.key == entry.key }
		if slices.Contains(current, entry) || !slices.ContainsFunc(dropped, overwrote) {
			continue
		}
		if entry.key == unclearKey || strings.Contains(entry.under, "\n") {
			return before // Its section cannot be told, so it cannot be put back alone.
		}
		kept.WriteString("\n" + entry.under + "\n" + entry.text)
	}
	return kept.String()
}

func (e configEntry) inert(keys []string, isNew bool) bool {
	switch e.key {
	case "":
		return true
	case "core.worktree":
		// A submodule needs it. Changed later, it would send a checkout to any folder.
		return isNew
	case "remote.url", "remote.pushurl", "submodule.url":
		// A push to a folder runs that folder's hooks, and NAME:: names a helper program.
		host, _, remote := strings.Cut(e.value, ":")
		return !strings.Contains(e.value, "::") && (isNew || remote && host != "file" && !strings.ContainsAny(host, `/\"`))
	}
	section, _, _ := strings.Cut(e.key, ".")
	return slices.Contains(keys, e.key) || slices.Contains(keys, section+".*")
}

// inertPart returns what may stay of a control file that lies directly in a git folder.
func inertPart(path string, before, now controlFile, isNew bool) controlFile {
	if !now.mode.IsRegular() || !before.mode.IsRegular() {
		return before
	}
	switch filepath.Base(path) {
	case "config", "config.worktree":
		return controlFile{cmp.Or(before.mode, now.mode), inertConfig(before.content, now.content, isNew)}
	case "commondir":
		if isNew && strings.TrimSpace(now.content) == "../.." && filepath.Base(filepath.Dir(filepath.Dir(path))) == "worktrees" {
			return now
		}
	}
	return before
}
