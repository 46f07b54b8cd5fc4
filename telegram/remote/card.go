package remote

import (
	"fmt"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/oa/oa/internal/display"
	"github.com/oa/oa/telegram/desk"
	"github.com/oa/oa/telegram/live"
	"github.com/oa/oa/telegram/markup"
)

// These are in characters. Together they keep the longest card to a few messages.
const (
	argumentsRoom = 8000
	// leastRoom is what an argument gets however long those before it are, so that a long one cannot push a switch out of sight.
	leastRoom     = 200
	mostArguments = 16
	diffRoom      = 3000
	rulesRoom     = 2000
	reasonRoom    = 600
	inlineLength  = 80
)

// card returns all that an approval covers, as Markdown, and its answers. What comes from the call is set as code,
// where Telegram finds no link and no command.
func card(e desk.Event) (string, []option) {
	head := "🔐 **Approve " + markup.Escape(live.Line(e.Name, inlineLength)) + "?**"
	if e.Chat == "" {
		head += "  \nAt the desk: " + taskName(e.Task)
	}
	blocks, approvable := arguments(e)
	blocks = append([]string{head}, blocks...)
	if e.Diff != "" {
		blocks = append(blocks, block("diff", unmask(display.RevealDiff(e.Diff)), diffRoom))
	}
	if e.Folder != "" {
		blocks = append(blocks, field("In", reveal(e.Folder), rulesRoom))
	}
	if reason := strings.TrimRight(e.Text, ". "); reason != "" {
		blocks = append(blocks, "Asked because "+live.Prose(unmask(reason), reasonRoom)+".")
	}
	no := option{Label: "No", Value: string(desk.No)}
	if !approvable {
		blocks = append(blocks, "What is not shown cannot be allowed from here. Answer in the terminal, or say no and ask for smaller steps.")
		return strings.Join(blocks, "\n\n"), []option{no}
	}
	options := []option{{Label: "Once", Value: string(desk.Once)}}
	// A rule is granted only if all of it is shown.
	switch rules := reveal(strings.Join(e.Rules, "\n")); {
	case rules == "":
	case utf8.RuneCountInString(rules) > rulesRoom:
		blocks = append(blocks, "Its rule is too long to show, so it can only be allowed once.")
	default:
		blocks = append(blocks, field("“For this task” and “Always” allow", rules, rulesRoom))
		options = append(options, option{Label: "For this task", Value: string(desk.ForTask)}, option{Label: "Always", Value: string(desk.Always)})
	}
	return strings.Join(blocks, "\n\n"), append(options, no)
}

// arguments goes by their names and not by the tool's, and shows what it does not know as it was written.
// A call is not approvable with any of them cut.
func arguments(e desk.Event) (blocks []string, approvable bool) {
	if len(e.Args) == 0 {
		return nil, true
	}
	list, room, approvable := display.Arguments(e.Args), argumentsRoom, true
	for i, arg := range list {
		if i == mostArguments {
			return append(blocks, fmt.Sprintf("⚠️ **Cut: %d more arguments are not shown.**", len(list)-i)), false
		}
		value := reveal(arg.Value)
		switch {
		case e.Diff != "" && inDiff(arg.Name):
			continue
		case arg.Name == "command" && strings.TrimSpace(value) != "":
			blocks = append(blocks, block("sh", value, max(room, leastRoom)))
		default:
			blocks = append(blocks, field(markup.Code(live.Line(arg.Name, buttonLength))+":", value, max(room, leastRoom)))
		}
		length := utf8.RuneCountInString(value)
		approvable = approvable && length <= max(room, leastRoom)
		room -= length
	}
	return blocks, approvable
}

// inDiff reports whether a diff says all that an argument does.
func inDiff(name string) bool {
	switch name {
	case "content", "old_string", "new_string", "patch", "edits":
		return true
	}
	return false
}

// field puts a value after its Markdown label if a code span shows it exactly, and else in a block below.
func field(label, value string, room int) string {
	switch {
	case value == "":
		return label + " (empty)"
	case strings.TrimSpace(value) == "":
		return label + " (blank)"
	case utf8.RuneCountInString(value) <= inlineLength && value == strings.Join(strings.Fields(value), " "):
		return label + " " + markup.Code(value)
	}
	return label + "\n" + block("", value, room)
}

// block shows text as code. If there is more than room, it shows both ends, since a sting is often in the tail.
func block(language, text string, room int) string {
	fence := func(text string) string { return strings.TrimSuffix(markup.Fence(language, text), "\n") }
	all := []rune(strings.TrimSuffix(text, "\n"))
	if len(all) <= room {
		return fence(string(all))
	}
	tail := room / 4
	return fmt.Sprintf("%s\n\n⚠️ **Cut: %d of %d characters are not shown here.** The terminal shows them all.\n\n%s",
		fence(string(all[:room-tail])), len(all)-room, len(all), fence(string(all[len(all)-tail:])))
}

func reveal(text string) string { return unmask(display.Reveal(text)) }

// unmask spells out what a phone draws as a plain space or as nothing, beyond the characters that display.Reveal knows.
func unmask(text string) string {
	const brailleBlank = '\u2800'
	var out strings.Builder
	for _, r := range text {
		if r > unicode.MaxASCII && (r == brailleBlank || unicode.In(r, unicode.Zs, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)) {
			fmt.Fprintf(&out, "<U+%04X>", r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// taskName returns Markdown for a conversation's project and title.
func taskName(t desk.Task) string {
	var parts []string
	if t.Project != "" {
		parts = append(parts, markup.Code(live.Line(filepath.Base(t.Project), inlineLength)))
	}
	if title := live.Line(t.Title, inlineLength); title != "" {
		parts = append(parts, markup.Escape(title))
	}
	if len(parts) == 0 {
		return "a task"
	}
	return strings.Join(parts, " · ")
}
