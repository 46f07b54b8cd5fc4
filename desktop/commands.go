package desktop

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/oa/oa/desktop/screen"
	"github.com/oa/oa/internal/feature"
)

func (s *Service) commands() []feature.Command {
	return []feature.Command{
		{Name: "click", Usage: "[--right | --middle | --double] TARGET", Doc: "Click a control on the screen, with no model.", Run: s.clickCommand},
		{Name: "press", Usage: "KEYS | TARGET", Doc: "Press keys in the focused window, or else the button of that name.", Run: s.pressCommand},
		{Name: "type", Usage: "TEXT", Doc: "Type into the focused window.", Run: s.typeCommand},
		{Name: "macro", Usage: "[list | record NAME | stop | cancel | run NAME [--each FILE] | show NAME [--each FILE] | mark NAME ROWS STATE --each FILE]",
			Doc: "Record steps on the desktop, and repeat them once or for each row of a table.", Run: s.macroCommand, Arguments: macroArguments},
	}
}

// own runs a tool as the owner's own act.
func own[A clickArgs | keyArgs | typeArgs | macroArgs](ctx context.Context, s *Service, c *feature.Caller, name string, args A) (string, error) {
	encoded, err := json.Marshal(args)
	if err != nil {
		return "", err
	}
	result, err := s.host.Act(ctx, c, name, string(encoded))
	return result.Output, err
}

func (s *Service) clickCommand(ctx context.Context, c *feature.Caller, text string) (string, error) {
	var args clickArgs
	for strings.HasPrefix(text, "--") {
		option, rest, _ := strings.Cut(text[2:], " ")
		switch text = strings.TrimSpace(rest); option {
		case "right", "middle":
			args.Button = screen.Button(option)
		case "double":
			args.ClickType = option
		default:
			return "", feature.Usagef("there is no option --%s; /click takes --right, --middle and --double", option)
		}
	}
	if args.Target = text; text == "" {
		return "", feature.Usagef("say what to click, as in /click the Save button")
	}
	return own(ctx, s, c, "desktop_click", args)
}

func (s *Service) pressCommand(ctx context.Context, c *feature.Caller, text string) (string, error) {
	if text == "" {
		return "", feature.Usagef("say what to press, as in /press ctrl+s or /press the OK button")
	}
	keys := strings.TrimSuffix(strings.TrimPrefix(strings.ToLower(text), "the "), " key")
	_, err := screen.ParseChords(keys)
	if err != nil && (!strings.Contains(text, "+") || strings.HasSuffix(keys, " button")) {
		return s.clickCommand(ctx, c, text)
	}
	return own(ctx, s, c, "desktop_key", keyArgs{Keys: keys})
}

func (s *Service) typeCommand(ctx context.Context, c *feature.Caller, text string) (string, error) {
	if text == "" {
		return "", feature.Usagef("say what to type, as in /type Dear Sir")
	}
	// Quotes keep the spaces at its ends, and allow \n.
	var quoted string
	if json.Unmarshal([]byte(text), &quoted) == nil && quoted != "" {
		text = quoted
	}
	return own(ctx, s, c, "desktop_type", typeArgs{Text: text})
}
