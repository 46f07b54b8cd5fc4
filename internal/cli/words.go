package cli

import (
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/daemon"
	"github.com/oa/oa/internal/feature"
)

const quoteHint = `a task goes in quotes, as in oa "explain the -v flag"`

// A piece of the command line is a word, or a flag with its value.
type piece struct {
	args []string
	// dashed is set for what reads as a flag, and flag when oa knows it.
	dashed bool
	flag   *pflag.Flag
}

var negativeNumber = regexp.MustCompile(`^-\.?\d`)

// piecesOf takes apart what comes before a "--", and returns what follows it as it is.
func piecesOf(cmd *cobra.Command, args []string) (pieces []piece, rest []string) {
	cmd.InitDefaultHelpFlag()
	cmd.InitDefaultVersionFlag()
	for len(args) > 0 && args[0] != "--" {
		arg := args[0]
		p := piece{args: args[:1], dashed: len(arg) > 1 && arg[0] == '-' && !negativeNumber.MatchString(arg)}
		if name, long := strings.CutPrefix(arg, "--"); long {
			name, _, _ = strings.Cut(name, "=")
			p.flag = cmd.Flags().Lookup(name)
		} else if p.dashed && len(strings.TrimLeft(arg, "-y")) <= 1 {
			// -y may lead a group, as in -yp.
			p.flag = cmd.Flags().ShorthandLookup(arg[len(arg)-1:])
		}
		if p.flag != nil && p.flag.NoOptDefVal == "" && !strings.Contains(arg, "=") {
			p.args = args[:min(2, len(args))]
		}
		pieces, args = append(pieces, p), args[len(p.args):]
	}
	return pieces, args
}

// arrange prepares the arguments for cobra, which would take a flag from anywhere, even from the middle of a sentence.
func arrange(root *cobra.Command, args []string) ([]string, error) {
	cmd, _, err := root.Find(args)
	if err != nil || len(args) == 0 || strings.HasPrefix(args[0], cobra.ShellCompRequestCmd) {
		return args, err
	}
	pieces, rest := piecesOf(cmd, args)
	first := slices.IndexFunc(pieces, func(p piece) bool { return !p.dashed })
	if first < 0 {
		return args, nil
	}
	if name, _, slash := api.SplitCommand(pieces[first].args[0]); slash && cmd == root {
		return gatherSlashCommand(name, pieces[:first], pieces[first:], rest)
	}
	if cmd == root {
		if err := refuseFlagsAmong(pieces[first:]); err != nil {
			return nil, err
		}
	}
	return shieldNumbers(pieces, rest), nil
}

// refuseFlagsAmong lets flags follow one word, which may be a quoted task. Among several, a flag may be one of the words.
func refuseFlagsAmong(pieces []piece) error {
	words := len(slices.DeleteFunc(slices.Clone(pieces), func(p piece) bool { return p.dashed }))
	for _, p := range pieces {
		if p.dashed && (words > 1 || p.flag != nil && (p.flag.Name == "help" || p.flag.Name == "version")) {
			name, _, _ := strings.Cut(p.args[0], "=")
			return feature.Usagef("%s could be a flag or a part of the task; %s, and flags go before or after the quotes", name, quoteHint)
		}
	}
	return nil
}

// shieldNumbers moves a negative number, and the words after it, behind a "--".
func shieldNumbers(pieces []piece, rest []string) []string {
	var args, shielded []string
	for _, p := range pieces {
		if !p.dashed && (shielded != nil || negativeNumber.MatchString(p.args[0])) {
			shielded = append(shielded, p.args...)
		} else {
			args = append(args, p.args...)
		}
	}
	if shielded == nil {
		return append(args, rest...)
	}
	return slices.Concat(args, []string{"--"}, shielded, rest[min(1, len(rest)):])
}

// gatherSlashCommand lets a slash command be typed with no quotes: the options that oa does not know are the command's own.
func gatherSlashCommand(name string, before, pieces []piece, rest []string) ([]string, error) {
	var ours, command []string
	var sentence []piece
	usage := usageOf(name)
	for _, p := range before {
		ours = append(ours, p.args...)
	}
	for i, p := range pieces {
		mine := p.flag != nil && !slices.Contains([]string{"help", "version", "prompt"}, p.flag.Name)
		if mine {
			ours = append(ours, p.args...)
		} else {
			command = append(command, p.args...)
		}
		// A number, a topic and a verb such as "add" come before a command's text.
		word := p.args[0]
		lead := strings.Trim(word, "0123456789") == "" || strings.HasSuffix(word, ":") || i == 1 && strings.Contains(usage, word+" ")
		if mine || i > 0 && !p.dashed && !lead {
			sentence = append(sentence, p)
		}
	}
	if freeText.MatchString(usage) {
		if err := refuseFlagsAmong(sentence); err != nil {
			return nil, err
		}
	}
	return append(ours, strings.Join(append(command, rest[min(1, len(rest)):]...), " ")), nil
}

var freeText = regexp.MustCompile(`TASK|TEXT|QUERY|NOTE`)

func usageOf(name string) string {
	for _, c := range daemon.Commands() {
		if c.Name == name {
			return c.Usage
		}
	}
	return ""
}
