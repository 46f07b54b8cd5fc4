package intent

import (
	"slices"
	"strings"
	"unicode"
)

// A Command is a slash command: its name, and its arguments as /help shows them.
type Command struct{ Name, Usage string }

// slash gives the line that would have been typed. The words are those of text after its openers.
func slash(text string, words []word, commands []Command) (line string, ok bool) {
	if n := phrases("slash, forward slash").prefix(words); n > 0 {
		words = words[n:]
	} else if !writtenSlash(text, words) {
		return "", false
	}
	if len(words) == 0 {
		return "", false
	}
	command, used := commandOf(words, commands)
	args := command.arguments(strings.TrimLeft(text[words[used-1].end:], " "+pauses))
	return strings.TrimSpace("/" + command.Name + " " + args), true
}

// writtenSlash tells "/status" from a path such as "/etc/hosts" or "/main.go".
func writtenSlash(text string, words []word) bool {
	if len(words) == 0 || !strings.HasSuffix(strings.TrimSpace(text[:words[0].start]), "/") {
		return false
	}
	return !strings.ContainsAny(bare(strings.Fields(text[words[0].start:])[0]), "/.")
}

// commandOf finds the command that the words begin with. An unknown one is named by the first.
func commandOf(words []word, commands []Command) (_ Command, used int) {
	names := make([]string, len(commands))
	for i, c := range commands {
		names[i] = strings.TrimPrefix(c.Name, "/")
	}
	name, used := choose(words, names)
	if used == 0 {
		return Command{Name: words[0].plain}, 1
	}
	return Command{Name: name, Usage: commands[slices.Index(names, name)].Usage}, used
}

// choose finds the name that the words begin with. Only one that sounds the same will do:
// a command runs unseen, so a near miss is left to the daemon's hint.
func choose(words []word, names []string) (name string, used int) {
	for _, form := range []func(string) string{strings.ToLower, sound} {
		for used = min(3, len(words)); used > 0; used-- {
			for _, name := range names {
				if form(squash(name)) == form(join(words[:used])) {
					return name, used
				}
			}
		}
	}
	return "", 0
}

// sound is the same for words that cannot be told apart by ear.
func sound(plain string) string {
	switch plain {
	case "paws", "pores", "pours", "porce":
		return "pause"
	case "undue":
		return "undo"
	case "knew":
		return "new"
	case "of":
		return "off"
	case "bass":
		return "base"
	case "otto", "author":
		return "auto"
	case "reedonly", "redonly":
		return "readonly"
	}
	for _, same := range [...][2]string{{"ce", "se"}, {"ci", "si"}, {"z", "s"}} {
		plain = strings.ReplaceAll(plain, same[0], same[1])
	}
	return strings.TrimSuffix(plain, "s")
}

// A usage is what a command's arguments may be.
type usage struct {
	plain, flags []string
	// verbs are the plain words that something follows.
	verbs []string
	// free is set if the command takes prose, and counts if it takes a number.
	free, counts bool
}

func usageOf(text string) (u usage) {
	fields := strings.Fields(strings.NewReplacer("[", " ", "]", " ", "|", " | ", "…", "", ":", "").Replace(text))
	for i, field := range fields {
		switch {
		case strings.HasPrefix(field, "--"):
			u.flags = append(u.flags, field)
		case field == "TASK", field == "QUERY", field == "TEXT", field == "NOTE":
			u.free = true
		case field == "N" && (i == 0 || !strings.HasPrefix(fields[i-1], "--")), strings.Contains(field, ".."):
			u.counts = true
		case unicode.IsLower(rune(field[0])):
			u.plain = append(u.plain, field)
			if i+1 < len(fields) && unicode.IsUpper(rune(fields[i+1][0])) {
				u.verbs = append(u.verbs, field)
			}
		}
	}
	return u
}

func (c Command) arguments(text string) string {
	u := usageOf(c.Usage)
	text, flags := u.cutFlags(text)
	text = resolveSpelling(strings.TrimLeft(strings.TrimRight(text, ".!… "+pauses), stops+" "))
	if u.free {
		return strings.TrimSpace(u.prose(text) + flags)
	}
	return strings.TrimSpace(u.values(text) + flags)
}

// cutFlags parts the text at its first flag, and gives the flags as they are typed.
func (u usage) cutFlags(text string) (before, flags string) {
	words := split(text)
	for i, w := range words {
		dashes := len(words[i:]) - len(phrases("dash, double dash, hyphen, minus").skip(words[i:]))
		lead := strings.TrimRight(text[:w.start], "-–—")
		// One hyphen with no space may be that of a word, such as "catch-all".
		written := len(lead) < w.start && (i == 0 || len(lead) > words[i-1].end || w.start-len(lead) > 1 || slices.Contains(u.plain, words[i-1].plain))
		if flag, used := choose(words[i+dashes:], u.flags); used > 0 && (dashes > 0 || written) {
			value, more := u.cutFlags(text[words[i+dashes+used-1].end:])
			return lead, strings.TrimRight(" "+flag+" "+usage{counts: flag == "--limit"}.values(value), " ") + more
		}
	}
	return text, ""
}

// prose leaves text as it is, but for a plain word or a number that leads it.
func (u usage) prose(text string) string {
	words := split(text)
	if len(words) == 0 {
		return ""
	}
	first, used := choose(words, u.plain)
	if used < len(words) && !slices.Contains(u.verbs, first) {
		used = 0
	}
	if used == 0 && u.counts && len(u.plain) == 0 {
		first, used = u.value(words)
	}
	if used == 0 {
		return text
	}
	rest := strings.TrimLeft(text[words[used-1].end:], " "+pauses)
	if first == "restore" {
		rest = u.values(rest)
	}
	return strings.TrimSpace(first + " " + strings.TrimPrefix(rest, ". "))
}

// value reads a plain word or a number.
func (u usage) value(words []word) (value string, used int) {
	if value, used = choose(words, u.plain); used > 0 {
		return value, used
	}
	if digit := soundsLike(words[0].plain); u.counts && digit != "" {
		return digit, 1
	}
	if strings.Trim(words[0].plain, "0123456789") == "" {
		return words[0].plain, 1
	}
	return number(words)
}

// values reads arguments that are no prose. A name keeps its form, and "dot" and its like join its parts.
func (u usage) values(text string) string {
	var typed []string
	words, glued := split(text), true
	for at := 0; len(words) > 0; {
		// The field is all that is written with no space, such as qwen3:8b.
		start := max(at, strings.LastIndexByte(text[:words[0].start], ' ')+1)
		field, _, _ := strings.Cut(text[start:], " ")
		value, used := u.value(words)
		if used == 0 || words[0].start > start || words[used-1].end < start+len(bare(field)) {
			value, used = bare(field), len(split(field))
			if value[min(1, len(value)):] == strings.ToLower(value[min(1, len(value)):]) {
				value = strings.ToLower(value)
			}
		}
		joint := jointOf(value)
		if joint != "" {
			value = joint
		} else if !glued {
			value = " " + value
		}
		used = min(max(used, 1), len(words))
		typed, glued, at, words = append(typed, value), joint != "", words[used-1].end, words[used:]
	}
	return strings.Join(typed, "")
}

func jointOf(word string) string {
	switch word {
	case "dot", "point":
		return "."
	case "dash", "hyphen":
		return "-"
	case "underscore":
		return "_"
	case "colon":
		return ":"
	case "slash":
		return "/"
	case "equals":
		return "="
	}
	return ""
}
