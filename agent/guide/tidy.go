package guide

import (
	"bytes"
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/oa/oa/agent/task"
)

// tidy mends what a weak model gets wrong by habit in a new file, and ends the last line.
func tidy(file, order, text string) string {
	if text = strings.TrimRight(text, "\n"); text == "" {
		return ""
	}
	switch extension := path.Ext(file); {
	case path.Base(file) == "Makefile":
		text = strings.ReplaceAll(text, "\n    ", "\n\t")
	case isIgnoreFile(file):
		text = asPatterns(file, order, text)
	case extension == ".py":
		text = withPythonImports(text)
	case extension == ".go":
		text = strings.TrimRight(withGoImports(text), "\n")
	case extension == ".json":
		text = asBareList(order, text)
	case isProse(file):
		text = asDictated(unquoted(text), order)
	}
	return text + "\n"
}

func unquoted(text string) string {
	for _, quote := range []string{`"`, `'`} {
		if strings.Count(text, quote) == 2 && strings.HasPrefix(text, quote) && strings.HasSuffix(text, quote) {
			text = text[1 : len(text)-1]
		}
	}
	return text
}

// asPatterns makes *.bak of a line .bak or bak, where the task speaks of such files. No pattern stays twice, nor the file's own name.
func asPatterns(file, order, text string) string {
	var lines []string
	for line := range strings.SplitSeq(text, "\n") {
		extension := "." + strings.TrimPrefix(line, ".")
		spoken := strings.Contains(order, " "+line+" files") || strings.Contains(order, extension+" files") || strings.Contains(order, "*"+extension)
		if line != "" && extension == path.Ext(extension) && spoken && len(task.Names(line)) == 0 {
			line = "*" + extension
		}
		if line == "" || line != path.Base(file) && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}

var listCues = sync.OnceValues(func() (list, wrapper *regexp.Regexp) {
	return regexp.MustCompile(`(?i)\b(?:an?|the)(?: \w+)? (?:array|list) (?:of|with)\b`),
		regexp.MustCompile(`(?i)\b(?:key|field|property|object|under|called|named)\b[^.]*\b(?:array|list)\b|\b(?:array|list)\b[^.]*\bunder\b`)
})

// asBareList takes away the object that the model put round a list, where the task asks for the list alone.
func asBareList(order, text string) string {
	list, wrapper := listCues()
	var object map[string]json.RawMessage
	if !list.MatchString(order) || wrapper.MatchString(order) || json.Unmarshal([]byte(text), &object) != nil || len(object) != 1 {
		return text
	}
	for key, value := range object {
		var bare bytes.Buffer
		if value[0] == '[' && !slices.Contains(task.Quotes(order), key) && !slices.Contains(task.Words(order[:list.FindStringIndex(order)[0]]), key) && json.Indent(&bare, value, "", "  ") == nil {
			return bare.String()
		}
	}
	return text
}

// asDictated returns a text that is copied from the task without the capital or the full stop that the model gave it.
func asDictated(text, order string) string {
	for _, copied := range []string{text, strings.TrimSuffix(text, ".")} {
		if strings.Contains(order, copied) {
			return copied
		}
		if at := strings.Index(strings.ToLower(order), strings.ToLower(copied)); at >= 0 && len(strings.ToLower(order)) == len(order) && at+len(copied) <= len(order) {
			return order[at : at+len(copied)]
		}
	}
	return text
}
