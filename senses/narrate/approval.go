package narrate

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// longestApproval, in words, is about half a minute of speech. Nobody holds more in mind.
const longestApproval = 80

// Approval says exactly what a call would do and where, and gives the question to ask after it.
// The reason is the policy's, and the folder is the project's root.
//
// If the call cannot be read out whole, tooLong is set, what says so and points to the screen, and there is
// no question: a spoken yes must then not count. Nothing in the strings sounds like an answer.
func Approval(name string, args json.RawMessage, reason, folder string) (what, question string, tooLong bool) {
	name, args = unwrap(name, args)
	var r reading
	var a arguments
	if json.Unmarshal(args, &a) != nil {
		// Half of the arguments would mislead.
		a = arguments{}
	}
	kind, action := r.action(name, a, args, folder)
	var outside string
	if a.Unsandboxed || strings.Contains(reason, "no sandbox") || strings.Contains(reason, "outside the sandbox") {
		outside = ", outside the sandbox"
	}
	lead := "I want to "
	if project := new(reading).verbatim(strings.Join(strings.FieldsFunc(filepath.Base(folder), isSign), " ")); project != "" {
		lead = "In the project " + project + ", I want to "
	}
	if r.failed || len(strings.Fields(action)) > longestApproval {
		return lead + kind + outside + ". I cannot read it out whole, so please answer on the screen.", "", true
	}
	if outside != "" {
		action += ". It would run outside the sandbox"
	}
	return strings.TrimSpace(lead + action + ". " + because(reason)), "Should I do this?", false
}

// action gives the kind of thing that a call does, and all of it.
func (r *reading) action(name string, a arguments, args json.RawMessage, folder string) (kind, whole string) {
	switch {
	case name == "shell" && a.Command != "":
		return "run a command", "run this command: " + r.verbatim(a.Command) + ", end of command"
	case name == "background_run" && a.Command != "":
		return "start a command", "start this command in the background: " + r.verbatim(a.Command) + ", end of command"
	case name == "file_read" && a.Path != "":
		return "read a file", "read " + r.file(a.Path, folder)
	case name == "file_write" && a.Path != "" && a.Content != nil:
		return "write a file", "write " + r.file(a.Path, folder) + ", with " + count(lines(*a.Content), "line") + " in place of anything in it"
	case name == "file_edit" && a.Path != "", name == "batch_edit", name == "file_patch":
		var each []string
		for _, c := range changesOf(name, a) {
			if r.failed = r.failed || c.path == ""; c.deleted {
				each = append(each, "delete "+r.file(c.path, folder))
			} else {
				each = append(each, "change "+r.file(c.path, folder)+", "+c.size())
			}
		}
		r.failed = r.failed || each == nil || name == "file_patch" && goesBeyondLines(a.Patch)
		return "change files", strings.Join(each, ", and ")
	}
	return "use a tool", "use the tool " + r.verbatim(strings.ReplaceAll(name, "_", " ")) + r.everyArgument(args)
}

// file names a path from the project's root, or all of it if it leads elsewhere.
func (r *reading) file(path, folder string) string {
	whole := path
	if !filepath.IsAbs(path) {
		whole = filepath.Join(folder, path)
	}
	inside, err := filepath.Rel(folder, whole)
	if strings.HasPrefix(path, "~") {
		whole = path
	} else if err == nil && filepath.IsLocal(inside) {
		return "the file " + r.verbatim(filepath.ToSlash(inside))
	}
	return "the file " + r.verbatim(filepath.ToSlash(whole)) + ", outside the project"
}

func (r *reading) everyArgument(args json.RawMessage) (said string) {
	var values map[string]json.RawMessage
	if len(args) > 0 && json.Unmarshal(args, &values) != nil {
		r.failed = true
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		text := string(values[name])
		// What is no string is read as it is written.
		_ = json.Unmarshal(values[name], &text)
		if text == "" {
			text = "empty"
		}
		said += ", with " + r.verbatim(strings.ReplaceAll(name, "_", " ")) + " set to " + r.verbatim(text)
	}
	return said
}

// because gives those of the policy's reasons that tell the listener something. The others say
// what is said already, or quote the command, which would then be heard in a second, looser form.
func because(reason string) string {
	switch {
	case strings.Contains(reason, "decides what git or oa will run"):
		return "That touches a file which decides what git or oa will run."
	case strings.Contains(reason, "cannot be told"):
		return "I cannot tell beforehand all that it would do."
	case strings.HasPrefix(reason, "it would control "):
		program, _, _ := strings.Cut(strings.TrimPrefix(reason, "it would control "), ",")
		return "That would let me control " + new(reading).verbatim(program) + " from now on in this conversation."
	case strings.Contains(reason, " asks first"):
		return "A rule has me ask first."
	}
	return ""
}
