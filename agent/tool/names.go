package tool

import (
	"slices"
	"strings"
	"unicode"

	"github.com/oa/oa/internal/suggest"
)

// usualArguments lists, squashed, what other harnesses call an argument.
func usualArguments(name string) string {
	switch name {
	case "path":
		return "filepath file filename pathname targetfile absolutepath relativepath dir directory dirpath directorypath folder"
	case "content":
		return "contents text filetext filecontent filecontents body"
	case "command":
		return "cmd commandline shellcommand"
	case "old_string":
		return "old oldstr oldtext oldcontent search find"
	case "new_string":
		return "new newstr newtext newcontent replacement replacewith"
	case "pattern":
		return "regex regexp query searchpattern"
	case "query":
		return "q searchquery search keywords"
	case "url":
		return "uri link"
	case "language":
		return "lang"
	case "args":
		return "arguments parameters params"
	}
	return ""
}

// usualTool returns the tool that other harnesses know by this squashed name.
func usualTool(name string) string {
	for _, row := range [...]struct{ tool, names string }{
		{"file_read", "read cat view viewfile readtextfile"},
		{"file_write", "write createfile filecreate writetofile savefile"},
		{"file_edit", "edit strreplace replaceinfile searchreplace searchandreplace"},
		{"file_patch", "patch applypatch applydiff"},
		{"batch_edit", "multiedit"},
		{"shell", "bash sh exec terminal runcommand runshell runshellcommand shellcommand executecommand execcommand executebash runterminalcmd"},
		{"grep_search", "grep rg ripgrep searchfilecontent"},
		{"glob_find", "glob findfiles findfile"},
		{"list_directory", "ls listdir listfiles readdir"},
		{"task_complete", "finish done attemptcompletion finalanswer"},
		{"explore_tools", "listtools searchtools toolsearch"},
		{"web_fetch", "fetch fetchurl"},
		{"reminder", "remind remindme setreminder addreminder createreminder listreminders"},
		{"scheduler", "cron cronjob scheduletask schedulejob createjob createschedule listjobs"},
		// The name is lost, so only those are here whose arguments either say the action or draw an error that asks for it.
		// With none, browser_back would pass for a snapshot.
		{"browser_action", "browser browse usebrowser browsernavigate browseropen browsergoto browsersnapshot " +
			"browserclick browsertype browserfill browserhover browserpress browserpresskey browserselect browserselectoption browserevaluate"},
	} {
		if among(name, row.names) {
			return row.tool
		}
	}
	return ""
}

// findParam returns the index of the one argument that name can mean, or -1.
func findParam(params []Param, name string) int {
	if i := slices.IndexFunc(params, func(p Param) bool { return p.Name == name }); i >= 0 {
		return i
	}
	name = squash(name)
	for _, matches := range []func(Param) bool{
		func(p Param) bool { return squash(p.Name) == name },
		func(p Param) bool {
			return slices.ContainsFunc(p.Aliases, func(alias string) bool { return squash(alias) == name })
		},
		func(p Param) bool { return among(name, usualArguments(p.Name)) },
		func(p Param) bool { return isSlip(name, p.Name) },
	} {
		if slices.ContainsFunc(params, matches) {
			return only(params, matches)
		}
	}
	return -1
}

func argumentHint(params []Param, name, prefix string) string {
	if prefix != "" {
		return "; that object takes " + paramList(params)
	}
	names := make([]string, len(params))
	for i, p := range params {
		names[i] = p.Name
	}
	return strings.TrimSuffix(suggest.Hint(name[:min(len(name), maxName)], names), "?")
}

// maxName bounds the text that is compared with names.
const maxName = 100

// isSlip reports whether the squashed got is want with one letter dropped,
// added, or swapped with the next. A changed letter counts only in a long word:
// in a short one it makes another word, as with get and set or patch and match.
func isSlip(got, want string) bool {
	parts := words(want)
	want = squash(want)
	at := 0
	for at < len(got) && at < len(want) && got[at] == want[at] {
		at++
	}
	got, tail := got[at:], want[at:]
	if len(want) < 4 || got != "" && isDigit(got[0]) || tail != "" && isDigit(tail[0]) {
		return false
	}
	switch {
	case len(got) == len(tail)+1:
		return got[1:] == tail
	case len(got) == len(tail)-1:
		return got == tail[1:]
	case len(got) != len(tail) || got == "":
		return false
	case len(got) > 1 && got[0] == tail[1] && got[1] == tail[0]:
		return got[2:] == tail[2:]
	}
	for _, word := range parts {
		if at -= len(word); at < 0 {
			return len(word) >= 7 && got[1:] == tail[1:]
		}
	}
	return false
}

// squash drops case and separators, so that filePath and file_path are the same.
func squash(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || unicode.IsSpace(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

// words splits prose and identifiers (snake_case, camelCase, HTTPServer) into lower-case words.
func words(s string) []string {
	var all []string
	for field := range strings.FieldsFuncSeq(s, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		runes, start := []rune(field), 0
		for i := 1; i < len(runes); i++ {
			beforeLower := i+1 < len(runes) && unicode.IsLower(runes[i+1])
			if unicode.IsUpper(runes[i]) && (!unicode.IsUpper(runes[i-1]) || beforeLower) {
				all, start = append(all, strings.ToLower(string(runes[start:i]))), i
			}
		}
		all = append(all, strings.ToLower(string(runes[start:])))
	}
	return all
}

// among reports whether word is in a space-separated list.
func among(word, list string) bool {
	for entry := range strings.FieldsSeq(list) {
		if entry == word {
			return true
		}
	}
	return false
}

// only returns the index of the single match, or -1 for none or several.
func only[T any](all []T, matches func(T) bool) int {
	i := slices.IndexFunc(all, matches)
	if i < 0 || slices.ContainsFunc(all[i+1:], matches) {
		return -1
	}
	return i
}
