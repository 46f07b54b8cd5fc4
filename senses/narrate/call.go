package narrate

import (
	"cmp"
	"encoding/json"
	"net/url"
	"path"
	"strings"
)

// A Style is the value of the setting "style": concise, balanced, verbose or pedagogical.
// Any other name is balanced. The traits shape answers only.
type Style struct{ Name string }

func (s Style) concise() bool  { return s.Name == "concise" }
func (s Style) detailed() bool { return s.Name == "verbose" || s.Name == "pedagogical" }

// arguments has what is said of any tool's.
type arguments struct {
	Path, Command, Pattern, Query, URL, Topic, Language, Target, Patch string
	Content                                                            *string
	Unsandboxed                                                        bool
	edit
	Edits []struct {
		Path string
		edit
	}
}

type edit struct {
	Old string `json:"old_string"`
	New string `json:"new_string"`
	All bool   `json:"replace_all"`
}

// unwrap gives the call inside a use_tool.
func unwrap(name string, args json.RawMessage) (string, json.RawMessage) {
	for name == "use_tool" {
		var inner struct {
			Name string
			Args json.RawMessage
		}
		if json.Unmarshal(args, &inner) != nil || inner.Name == "" {
			break
		}
		name, args = inner.Name, inner.Args
		if quoted := ""; json.Unmarshal(args, &quoted) == nil {
			args = json.RawMessage(quoted)
		}
	}
	return name, args
}

// A step is what can be said of a call.
type step struct {
	// acts is set for a change or a command.
	acts               bool
	doing, detail, why string
}

// Call is the progress to say as a tool call begins, or "".
func Call(s Style, name string, args json.RawMessage) string {
	name, args = unwrap(name, args)
	var a arguments
	// What does not parse is left unsaid; the tool reports it.
	_ = json.Unmarshal(args, &a)
	switch st := stepOf(name, a); {
	case st.doing == "", s.concise() && !st.acts:
		return ""
	case s.Name == "pedagogical" && st.why != "":
		return st.doing + ", " + st.why + "."
	case s.detailed() && st.detail != "":
		return st.doing + " " + st.detail + "."
	default:
		return st.doing + "."
	}
}

func stepOf(name string, a arguments) step {
	file, within := cmp.Or(base(a.Path), "a file"), after("in", base(path.Dir(slashed(a.Path))))
	switch name {
	case "", "task_complete", "use_tool", "explore_tools", "memex_retrieve":
		return step{}
	case "file_read":
		return step{false, "Reading " + file, within, "to see what is there"}
	case "file_write":
		return step{true, "Writing " + file, within, "to put its whole text in place"}
	case "file_edit":
		return step{true, "Editing " + file, within, "to change only the part that needs it"}
	case "file_patch", "batch_edit":
		changes := changesOf(name, a)
		if file = "files"; len(changes) == 1 {
			file = cmp.Or(base(changes[0].path), "a file")
		} else if len(changes) > 1 {
			file = count(len(changes), "file")
		}
		return step{true, "Editing " + file, "in one step", "in one step, so that nothing is left half done"}
	case "shell":
		return commandStep(a.Command)
	case "background_run":
		return step{true, "Starting " + cmp.Or(gist(a.Command), "a command"), "in the background", "in the background, so that work can go on"}
	case "code_sandbox":
		return step{true, "Running a snippet", after("of", term(a.Language)), "to try it away from the project"}
	case "diagnostics":
		return step{true, "Checking the code", after("in", base(a.Path)), "to catch mistakes early"}
	case "grep_search":
		return step{false, "Searching " + cmp.Or(after("for", term(a.Pattern)), "the code"), after("in", base(a.Path)), "to find where it matters"}
	case "glob_find":
		return step{false, "Looking for files", after("named", term(strings.Trim(path.Base(a.Pattern), "*"))), "to learn which there are"}
	case "list_directory":
		return step{false, "Listing " + cmp.Or(base(a.Path), "the folder"), within, "to learn what it holds"}
	case "transcribe_file":
		return step{false, "Transcribing " + file, within, "to read what is said in it"}
	case "transcribe_url":
		return step{false, "Transcribing a recording", after("from", host(a.URL)), "to read what is said in it"}
	case "memory_write":
		return step{true, "Remembering that", after("under", term(a.Topic)), "for later conversations"}
	case "memory_forget":
		return step{true, "Forgetting that", after("about", term(a.Topic)), "so that it is not used again"}
	case "memory_read", "memory_search":
		return step{false, "Searching my memory", after("for", term(a.Topic+a.Query)), "in case this came up before"}
	case "web_search":
		return step{false, "Searching the web", after("for", term(a.Query)), "to find a source"}
	case "web_fetch", "web_crawl":
		return step{false, "Reading " + cmp.Or(host(a.URL), "a page"), "on the web", "to get it from the source"}
	case "desktop_click":
		return step{true, "Clicking", after("on", term(a.Target)), ""}
	case "desktop_type":
		return step{true, "Typing", after("into", term(a.Target)), ""}
	case "desktop_describe", "screenshot":
		return step{false, "Looking at the screen", "", "to see what is open"}
	case "send_file":
		return step{true, "Sending " + file, within, ""}
	}
	return fixedStep(name)
}

// fixedStep is for the tools whose arguments are not worth hearing.
func fixedStep(name string) step {
	switch name {
	case "git_info":
		return step{false, "Checking git", "", "to see what has changed"}
	case "codebase_map":
		return step{false, "Mapping the project", "", "to learn how it is laid out"}
	case "task_status", "task_output":
		return step{false, "Checking the background task", "", "to see how far it is"}
	case "task_stop":
		return step{acts: true, doing: "Ending the background task"}
	case "screenshot", "desktop_describe":
		return step{false, "Looking at the screen", "", "to see where things stand"}
	case "desktop_type", "desktop_key":
		return step{acts: true, doing: "Typing"}
	case "desktop_scroll", "desktop_drag", "desktop_window":
		return step{acts: true, doing: "Using the desktop"}
	case "browser_action":
		return step{acts: true, doing: "Using the browser"}
	case "sub_agent":
		return step{true, "Starting a helper", "", "to take a part of the task"}
	case "run_experiment":
		return step{true, "Running an experiment", "", "to measure the change"}
	}
	// Nothing is known of its effect, so every style mentions it.
	return step{acts: true, doing: "Using " + cmp.Or(term(strings.Join(strings.FieldsFunc(name, isSign), " ")), "a tool")}
}

// Result is what to say as a call ends: nothing, unless it failed.
func Result(s Style, name string, ok bool, output string) string {
	if ok {
		return ""
	}
	failed := "That failed."
	switch name {
	case "shell", "background_run":
		failed = "The command failed."
	case "file_write", "file_edit", "file_patch", "batch_edit":
		failed = "The change failed."
	case "task_complete", "explore_tools", "memex_retrieve":
		return ""
	default:
		if s.concise() && !stepOf(name, arguments{}).acts {
			return ""
		}
	}
	// A command's output is not a reason, and the advice after a tool's reason is for the model.
	why, _, _ := strings.Cut(firstLine(output), ";")
	why, _, _ = strings.Cut(strings.TrimPrefix(why, "error: "), ". ")
	if !s.detailed() || name == "shell" || why == "" || len(strings.Fields(why)) > 12 {
		return failed
	}
	return strings.TrimSpace(failed + " " + Failure(why))
}

func after(lead, text string) string {
	if text == "" {
		return ""
	}
	return lead + " " + text
}

func slashed(file string) string { return strings.ReplaceAll(file, `\`, "/") }

// base is the last part of a path, as code, or "" if that is not worth hearing.
func base(file string) string {
	name := path.Base(slashed(file))
	if len(name) > 40 || strings.ContainsAny(name, "`\n") || !strings.ContainsFunc(name, isAlphanumeric) {
		return ""
	}
	return "`" + name + "`"
}

// term is a few plain words or names, or "" for anything else, such as a regular expression.
func term(text string) string {
	words := strings.Fields(text)
	if len(words) > 6 || len(text) > 48 || !strings.ContainsFunc(text, isAlphanumeric) ||
		strings.ContainsFunc(text, func(r rune) bool { return isSign(r) && !strings.ContainsRune(" _-.'", r) }) {
		return ""
	}
	return strings.TrimRight(strings.Join(words, " "), ".")
}

func host(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return term(strings.TrimPrefix(u.Hostname(), "www."))
}
