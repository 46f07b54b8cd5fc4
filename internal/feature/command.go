package feature

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/oa/oa/internal/config"
)

// A Command is a slash command. One table of them serves every front end.
type Command struct {
	// Name has no slash. Usage shows the arguments.
	Name, Usage, Doc string
	// Run returns the text to show.
	Run func(ctx context.Context, c *Caller, args string) (string, error)
	// Long marks one that may start long work. It takes --detach, which Run is not shown.
	Long bool
	// Choices, when set, is what a front end with a picker offers for the command alone.
	Choices func(ctx context.Context, c *Caller) ([]Choice, error)
	// Arguments, when set, is what Tab offers beside the Choices and the plain words of Usage.
	Arguments func(ctx context.Context, c *Caller) ([]Argument, error)
}

// An Argument is a value that a command can take.
type Argument struct {
	// After is the words that come between the command's name and Value.
	After  string `json:"after,omitempty"`
	Value  string `json:"value"`
	Detail string `json:"detail,omitempty"`
}

// A Choice is a row of a picker.
type Choice struct {
	Label  string `json:"label"`
	Detail string `json:"detail,omitempty"`
	// Command is the slash command that choosing it sends.
	Command string `json:"command"`
	Current bool   `json:"current,omitempty"`
}

// Usagef returns an error in the user's command or settings, on which oa exits with status 2.
func Usagef(format string, args ...any) error {
	return &config.Error{Message: fmt.Sprintf(format, args...)}
}

// Args are a command's arguments, taken apart.
type Args struct {
	Words []string
	// Options maps each option that was given, without its dashes, to its value.
	Options map[string]string
	Local   bool
}

// ParseArgs reads words, --local, and the named options, each of which takes a value.
func ParseArgs(text string, options ...string) (Args, error) {
	args := Args{Options: map[string]string{}}
	words := strings.Fields(text)
	for i := 0; i < len(words); i++ {
		option, isOption := strings.CutPrefix(words[i], "--")
		option, value, hasValue := strings.Cut(option, "=")
		switch {
		case !isOption:
			args.Words = append(args.Words, strings.Trim(words[i], `"'`))
			continue
		case option == "local":
			args.Local = true
			continue
		case !slices.Contains(options, option):
			return args, Usagef("there is no option --%s here; `oa /help COMMAND` shows a command's arguments", option)
		case !hasValue && i+1 == len(words):
			return args, Usagef("--%s needs a value", option)
		case !hasValue:
			i++
			value = words[i]
		}
		args.Options[option] = strings.Trim(value, `"'`)
	}
	return args, nil
}
