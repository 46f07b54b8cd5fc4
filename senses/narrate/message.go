package narrate

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// These are in words.
	longestFailure = 35
	longestOutput  = 45

	onScreen = "The rest is on the screen."
)

// Failure cuts an error to what is worth hearing, and turns the commands that it names into what one would say.
func Failure(message string) string {
	line := firstLine(message)
	for _, prefix := range []string{"oa: ", "error: ", "Error: "} {
		line = strings.TrimPrefix(line, prefix)
	}
	// A server's reply in JSON is for the eye, as is what a colon at the end leads to.
	line, _, _ = strings.Cut(line, `{"`)
	if i := strings.LastIndex(line, ". "); i > 0 && strings.HasSuffix(line, ":") {
		line = line[:i]
	}
	said, whole := shorten(forTheEar(line), longestFailure)
	if said = sentence(said); !whole {
		return said + " " + onScreen
	}
	return said
}

// Output is a slash command's answer for the ear: whole if it is short, or else its start. Tables and ids are left out.
func Output(text string) string {
	var said []string
	room, whole := longestOutput, true
	for line := range strings.Lines(text) {
		if !strings.ContainsFunc(line, isAlphanumeric) {
			continue
		}
		if whole = !isRow(line) && len(said) < 4; !whole {
			break
		}
		if line, whole = shorten(forTheEar(line), room); whole || said == nil {
			said, room = append(said, sentence(line)), room-len(strings.Fields(line))
		}
		if !whole {
			break
		}
	}
	if !whole && said == nil {
		return "It is on the screen."
	} else if !whole {
		said = append(said, onScreen)
	}
	return strings.TrimSpace(strings.Join(said, " "))
}

// isRow reports whether a line is laid out in columns, or is code.
func isRow(line string) bool {
	line = strings.TrimSpace(line)
	return strings.Contains(line, "  ") || strings.Contains(line, "\t") || strings.ContainsAny(line[:1], "|{") || strings.HasPrefix(line, "```")
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return strings.TrimSpace(line)
}

// shorten keeps at most so many words, and ends with a clause if it can.
func shorten(text string, most int) (short string, whole bool) {
	words := strings.Fields(text)
	if len(words) <= most {
		return text, true
	}
	for n := most; n > most/4; n-- {
		if strings.ContainsAny(words[n-1][len(words[n-1])-1:], ".;:") {
			return strings.Join(words[:n], " "), false
		}
	}
	return strings.Join(words[:most], " "), false
}

func sentence(text string) string {
	if text = strings.TrimRight(text, " ,;:"); text == "" {
		return ""
	}
	if !strings.ContainsAny(text[len(text)-1:], ".!?") {
		text += "."
	}
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}

// forTheEar swaps the commands in a line for what one would say, and drops its ids.
func forTheEar(line string) string {
	parts := strings.Split(line, "`")
	for i := 1; i < len(parts)-1; i += 2 {
		order := orderFor(parts[i])
		switch {
		case order == "":
			parts[i] = "`" + parts[i] + "`"
		case strings.HasSuffix(parts[i-1], "run "):
			parts[i-1], parts[i] = strings.TrimSuffix(parts[i-1], "run "), "say "+order
		case strings.HasSuffix(parts[i-1], "with "):
			parts[i-1], parts[i] = strings.TrimSuffix(parts[i-1], "with "), "by saying "+order
		case order == "continue" && strings.HasPrefix(parts[i+1], " goes on"):
			parts[i], parts[i+1] = "say continue", " to go on"+strings.TrimPrefix(parts[i+1], " goes on")
		default:
			parts[i] = "saying " + order
		}
		if order != "" && strings.HasSuffix(parts[i-1], ". ") {
			parts[i] = strings.ToUpper(parts[i][:1]) + parts[i][1:]
		}
	}
	var kept []string
	for word := range strings.FieldsSeq(strings.Join(parts, "")) {
		core := strings.TrimFunc(word, isSign)
		if !isID(core) {
			kept = append(kept, word)
		} else if len(kept) > 0 {
			kept[len(kept)-1] += strings.Trim(strings.Replace(word, core, "", 1), `()[]"'`)
		}
	}
	return strings.Join(kept, " ")
}

// orderFor is what to say in place of typing a slash command, or "" for other code.
func orderFor(code string) string {
	command, ok := strings.CutPrefix(strings.Trim(strings.TrimPrefix(code, "oa "), `"`), "/")
	name, _, _ := strings.Cut(command, " ")
	switch {
	case !ok, name == "", strings.ContainsAny(name, "/."):
		return ""
	case command == "resume":
		return "continue"
	case among(command, "continue stop pause undo"):
		return command
	}
	return "slash " + command
}

// isID knows a hash or a generated name by how often it changes between letters and digits.
func isID(word string) bool {
	if len(word) < 6 || strings.ContainsFunc(word, func(r rune) bool { return isSign(r) && r != '-' }) {
		return false
	}
	if strings.Trim(word, "0123456789abcdef-") == "" {
		return strings.ContainsAny(word, "abcdef") && strings.ContainsAny(word, "0123456789")
	}
	changes := 0
	for i := 1; i < len(word); i++ {
		if unicode.IsDigit(rune(word[i])) != unicode.IsDigit(rune(word[i-1])) {
			changes++
		}
	}
	return changes >= 4 && !strings.Contains(word, "-")
}
