package task

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// markers are the words that put a file forward as the one to work on, strongest first.
var markers = []string{"create overwrite generate named called edit modify update fix change", "in inside into as", "to of", "from"}

// Targets picks, from some of the task's names, the files to work on. The others
// are only mentioned, as in "add build.log to .gitignore".
func (t Task) Targets(names []string) []string {
	if len(names) < 2 {
		return names
	}
	first := 0
	for _, words := range slices.Backward(markers) {
		if at := slices.IndexFunc(names, func(name string) bool { return listed(words, t.wordBefore(name)) }); at >= 0 {
			first = at
		}
	}
	end := first + 1
	for end < len(names) && t.joined(names[end-1], names[end]) {
		end++
	}
	return names[first:end]
}

func (t Task) wordBefore(name string) string {
	before, _, _ := strings.Cut(t.Text, name)
	words := slices.DeleteFunc(Words(strings.ToLower(before)), func(word string) bool { return listed("a an the new file", word) })
	if len(words) == 0 {
		return ""
	}
	return words[len(words)-1]
}

// joined reports whether a name continues the list, or the series of orders, that another is in.
func (t Task) joined(previous, name string) bool {
	_, after, _ := strings.Cut(t.Text, previous)
	between, _, _ := strings.Cut(after, name)
	words := Words(strings.ToLower(between))
	if len(words) == 0 || t.wordBefore(name) == "and" {
		return true
	}
	newClause := slices.Contains(words, "and") || slices.Contains(words, "then") || slices.Contains(words, "also") || strings.Contains(between, ". ")
	return newClause && listed(markers[0]+" in", t.wordBefore(name))
}

var folderCue = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(?:in|inside|under|into) (?:the |an? )?(?:new )?(?:` +
		`(?:folder|directory|dir) (?:named |called )?["'\x60]?([\w./-]*\w)|["'\x60]?([\w./-]+)["'\x60]? (?:sub)?(?:folder|directory|dir)\b|([\w./-]+/)(?:[\s,]|\.?$))`)
})

// Place returns where a new file goes: its name, inside the folder that the task gives apart from it.
func (t Task) Place(name string) string {
	match := folderCue().FindStringSubmatch(t.Text)
	if match == nil || strings.Contains(name, "/") {
		return name
	}
	folder := strings.Join(match[1:], "")
	if listed("this current project root same working the top that my with containing", strings.ToLower(folder)) {
		return name
	}
	return path.Join(folder, name)
}
