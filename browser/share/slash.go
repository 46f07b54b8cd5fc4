package share

import (
	"context"
	"slices"
	"strings"

	"github.com/oa/oa/internal/feature"
)

const slashUsage = "[status] | open [--as IDENTITY] [--device NAME | --viewport WxH] [--refresh] [URL] | close"

func (s *Service) slashCommand() feature.Command {
	return feature.Command{
		Name: "browser", Usage: slashUsage, Doc: "Open a browser window that you and the agent share, show it or close it.",
		Run: s.runSlash,
		Arguments: func(_ context.Context, c *feature.Caller) (all []feature.Argument, _ error) {
			for _, id := range declared(c) {
				all = append(all, feature.Argument{After: "open --as", Value: id.Name, Detail: id.URL})
			}
			return all, nil
		},
	}
}

func (s *Service) runSlash(ctx context.Context, c *feature.Caller, args string) (string, error) {
	words := strings.Fields(args)
	switch {
	case slices.Contains(words, "--phone"):
		// Whatever a slash command answers passes through the daemon, and anyone in earshot can speak one.
		return "", feature.Usagef("a phone's link is made only in your own shell: run `oa browser open --as IDENTITY --phone`")
	case args == "" || args == "status":
		return StatusOf(c, s.Window(ctx, c.Project.Root)).String(), nil
	case args == "close":
		wasOpen, err := s.Close(c.Project.Root)
		return Closed(wasOpen), err
	case words[0] != "open":
		return "", feature.Usagef("usage: /browser %s", slashUsage)
	}
	request, err := parseOpen(words[1:])
	if err != nil {
		return "", err
	}
	opened, err := s.Open(ctx, c, request)
	if err != nil {
		return "", err
	}
	return strings.Join(append([]string{opened.String()}, opened.Warnings...), "\n"), nil
}

func parseOpen(words []string) (Request, error) {
	rest := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return word == "--refresh" })
	args, err := feature.ParseArgs(strings.Join(rest, " "), "as", "device", "viewport")
	if err != nil {
		return Request{}, err
	}
	r := Request{Identity: args.Options["as"], Device: args.Options["device"], Viewport: args.Options["viewport"], Refresh: len(rest) < len(words)}
	for _, word := range args.Words {
		// The quotes around "Pixel 5" do not survive the shell, and no device has these marks of an address.
		switch {
		case r.Device != "" && !strings.ContainsAny(word, "./:") && word != "localhost":
			r.Device += " " + word
		case r.URL == "":
			r.URL = word
		default:
			return r, feature.Usagef("usage: /browser %s", slashUsage)
		}
	}
	return r, nil
}
