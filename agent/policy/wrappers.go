package policy

import (
	"slices"
	"strings"
)

// A wrapper is a program that runs the rest of its arguments as a command.
type wrapper struct {
	// switches take no value, and valued options take one. After any other option
	// there is no telling where the command starts.
	switches, valued string
	// operands is how many arguments stand between the options and the command.
	operands int
	// transparent wrappers give the command nothing that it would not have had.
	transparent bool
}

func wrapperOf(program string) (wrapper, bool) {
	switch program {
	case "env":
		return wrapper{"- -i -0 -v --ignore-environment", "-u --unset", 0, true}, true
	case "command", "builtin", "nohup":
		return wrapper{"-p", "", 0, true}, true
	case "exec":
		return wrapper{"-c -l", "-a", 0, true}, true
	case "time":
		return wrapper{"-p -v --verbose", "-f --format", 0, true}, true
	case "timeout":
		return wrapper{"-v --verbose --foreground --preserve-status", "-s -k --signal --kill-after", 1, true}, true
	case "nice":
		return wrapper{"", "-n --adjustment", 0, true}, true
	case "ionice":
		return wrapper{"-t", "-c -n --class --classdata", 0, true}, true
	case "stdbuf":
		return wrapper{"", "-i -o -e --input --output --error", 0, true}, true
	case "sudo", "doas", "pkexec":
		return wrapper{"-A -b -E -H -k -n -P -S --preserve-env --non-interactive", "-u -g -p -C -T --user --group", 0, false}, true
	case "xargs":
		return wrapper{"-0 -r -t -x -p --null --no-run-if-empty --verbose", "-a -d -E -I -L -n -P -s --arg-file --delimiter --max-args --max-procs", 0, false}, true
	case "setsid", "busybox", "toybox", "unshare", "nsenter", "fakeroot", "unbuffer", "caffeinate", "strace", "ltrace", "xvfb-run":
		return wrapper{"-f -w -a", "", 0, false}, true
	case "chroot", "chrt", "taskset", "flock":
		return wrapper{"-n -x -s", "-w", 1, false}, true
	}
	return wrapper{}, false
}

// start returns the place of the wrapped command among words, or -1 when it cannot be told.
func (w wrapper) start(words []word) int {
	switches, valued := strings.Fields(w.switches), strings.Fields(w.valued)
	i := 1
	for ; i < len(words) && strings.HasPrefix(words[i].text, "-"); i++ {
		option, _, joined := strings.Cut(words[i].text, "=")
		if option == "--" {
			i++
			break
		}
		switch {
		case slices.Contains(valued, option) && !joined:
			i++
		case slices.Contains(switches, option), slices.Contains(valued, option), len(option) > 2 && slices.Contains(valued, option[:2]):
		default:
			return -1
		}
	}
	i = min(i+w.operands, len(words))
	if slices.ContainsFunc(words[:i], func(w word) bool { return w.kind != literal }) || i < len(words) && words[i].isFlag() {
		return -1
	}
	return i
}

// unwrap adds what p would run in its turn.
func (s *script) unwrap(p *part, depth int) {
	args := p.words[1:]
	switch program := p.words[0].program(); program {
	case "sh", "bash", "dash", "zsh", "ksh", "ash":
		s.unwrapShell(p, depth)
	case "eval":
		p.transparent = p.isPlain()
		s.addJoined(p, args, depth)
	case "trap":
		s.addJoined(p, args[:min(1, len(args))], depth)
		if len(args) > 1 && args[0].text == "--" {
			s.addJoined(p, args[1:2], depth)
		}
	case "find":
		s.unwrapFind(p, depth)
	case "cd", "pushd":
		if args = slices.DeleteFunc(slices.Clone(args), word.isFlag); len(args) == 0 {
			args = []word{literalWord("~")}
		}
		s.folders = append(s.folders, args[0])
	case "alias", "hash", "enable", "su", "runuser", "sg", "watch", "parallel", "script", "fish", "csh", "tcsh":
		if len(args) > 0 {
			s.addUnknown(p.text)
		}
	case "source", ".":
		if len(args) > 0 && isStream(args[0]) {
			s.addUnknown(p.text)
		}
	default:
		if w, ok := wrapperOf(program); ok {
			s.unwrapPrefix(p, w, depth)
		}
	}
}

func (s *script) unwrapPrefix(p *part, w wrapper, depth int) {
	program := p.words[0].program()
	if program == "command" && len(p.words) > 1 && strings.EqualFold(p.words[1].text, "-v") {
		return
	}
	at := w.start(p.words)
	if at < 0 {
		s.addUnknown(p.text)
		return
	}
	// env -i and -u change which program a name finds.
	transparent := w.transparent && p.isPlain() && (program != "env" || at == 1)
	env := slices.Clone(p.env)
	for ; at < len(p.words) && p.words[at].isAssignment() && (program == "env" || program == "sudo"); at++ {
		env = append(env, p.words[at])
	}
	if at == len(p.words) {
		return
	}
	words := slices.Clone(p.words[at:])
	if program == "xargs" {
		if i := slices.IndexFunc(p.words[:at], func(w word) bool { return strings.HasPrefix(w.text, "-I") }); i >= 0 {
			marker := p.words[i].text[2:]
			if marker == "" {
				marker = p.words[i+1].text
			}
			forget(words, marker)
		}
		words = append(words, word{kind: unknown})
	}
	p.transparent = transparent
	s.add(&part{text: p.text, env: env, words: words, outer: p, at: at}, depth)
}

// isPlain reports whether p is the program that its name suggests. ./timeout, or sh under LD_PRELOAD, could be anything.
func (p *part) isPlain() bool { return len(p.env) == 0 && p.words[0].text == p.words[0].program() }

func (s *script) unwrapShell(p *part, depth int) {
	inline, plain := false, p.isPlain()
	i := 1
	for ; i < len(p.words) && p.words[i].kind == literal && strings.IndexAny(p.words[i].text, "-+") == 0; i++ {
		option := p.words[i].text
		short := !strings.HasPrefix(option, "--")
		switch {
		case option == "--version" || option == "--help":
			return
		case short && strings.Contains(option, "s"), option == "--rcfile", option == "--init-file":
			s.addUnknown(p.text)
			return
		case short && strings.ContainsAny(option, "oO"):
			i++
			plain = plain && i < len(p.words) && p.words[i].text == "pipefail"
		}
		inline = inline || short && strings.Contains(option, "c")
		// -i and -l would run start-up files first.
		plain = plain && strings.Trim(option, "-ceuxo") == ""
	}
	switch {
	case i >= len(p.words) || isStream(p.words[i]):
		s.addUnknown(p.text)
	case inline:
		p.transparent = plain
		s.addJoined(p, p.words[i:i+1], depth)
	}
}

// isStream reports whether a script's name may stand for text that the command line itself supplies.
func isStream(name word) bool {
	return name.kind != literal || strings.HasPrefix(name.text, "/dev/") || strings.HasPrefix(name.text, "/proc/")
}

// addJoined adds the shell text that words spell.
func (s *script) addJoined(p *part, words []word, depth int) {
	texts := make([]string, len(words))
	for i, w := range words {
		if w.kind != literal {
			s.addUnknown(p.text)
			return
		}
		texts[i] = w.text
	}
	s.addText(strings.TrimPrefix(strings.Join(texts, " "), "-- "), p.env, depth)
}

func (s *script) unwrapFind(p *part, depth int) {
	for i := 1; i < len(p.words); i++ {
		switch p.words[i].text {
		case "-exec", "-execdir", "-ok", "-okdir":
			at := i + 1
			for i = at; i < len(p.words) && p.words[i].text != ";" && (p.words[i].text != "+" || p.words[i-1].text != "{}"); {
				i++
			}
			words := slices.Clone(p.words[at:i])
			forget(words, "{}")
			s.add(&part{text: p.text, env: slices.Clone(p.env), words: words, outer: p, at: at}, depth)
		case "-delete":
			s.add(&part{text: p.text, words: []word{literalWord("rm"), {kind: unknown}}, outer: p, at: i}, depth)
		}
	}
}

// forget makes unknown the words in which marker will be replaced.
func forget(words []word, marker string) {
	for i, w := range words {
		if strings.Contains(w.text, marker) {
			words[i] = word{kind: unknown}
		}
	}
}
