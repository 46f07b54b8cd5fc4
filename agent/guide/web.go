package guide

import (
	"cmp"
	"strings"

	"github.com/oa/oa/agent/task"
	"github.com/oa/oa/assets"
)

// webArgs has the arguments of every web tool that a guide calls.
type webArgs struct {
	Action string `json:"action,omitempty"`
	URL    string `json:"url,omitempty"`
	Query  string `json:"query,omitempty"`
	Target string `json:"target,omitempty"`
	Text   string `json:"text,omitempty"`
}

// useWeb does what a request's wording settles about the web. In an order to change a file, an address is only text.
func (g *guide) useWeb(request string) (answer string, handled bool, err error) {
	const mostPages = 2
	addresses := task.Addresses(request)
	switch address, moves := task.Visit(request); {
	case moves != nil:
		answer, err = g.browse(address, moves)
		return answer, true, err
	case task.WebSearch(request) != "":
		err = g.onWeb("web_search", webArgs{Query: task.WebSearch(request)})
	case len(addresses) == 0 || len(g.order.Names) > 0 || g.order.Changes || g.order.Runs:
		return "", false, nil
	default:
		for _, address := range addresses[:min(len(addresses), mostPages)] {
			if err == nil {
				err = g.onWeb("web_fetch", webArgs{URL: address})
			}
		}
	}
	if err != nil {
		return "", true, g.failure(err)
	}
	answer, err = g.Answer(assets.Prompt("guide-from-page", "task", repeated(g.text)))
	return answer, true, err
}

// browse takes the steps on a page, stops at the first that fails, and reports what the last one changed.
func (g *guide) browse(address string, moves []task.Move) (string, error) {
	steps := []webArgs{{Action: "navigate", URL: address}}
	for _, m := range moves {
		switch {
		case m.Verb == "type":
			steps = append(steps, webArgs{Action: "type", Target: m.Into, Text: m.Object})
		case m.Verb == "press" && !strings.HasSuffix(m.Object, " button"):
			steps = append(steps, webArgs{Action: "press", Text: strings.TrimSuffix(strings.TrimPrefix(m.Object, "the "), " key")})
		case m.Verb == "press":
			steps = append(steps, webArgs{Action: "click", Target: m.Object})
		default:
			steps = append(steps, webArgs{Action: strings.ReplaceAll(m.Verb, "-", "_"), Target: m.Object})
		}
	}
	var shown string
	for _, step := range steps {
		what := step.Action + " " + cmp.Or(step.URL, step.Target, step.Text)
		result, err := g.insist("browser_action", encode(step), "I will "+what)
		if err != nil {
			return "", g.failure(err)
		}
		shown = result.Output
		g.report = append(g.report, "Done: "+what+".")
	}
	return strings.Join(append(g.report, shown), "\n"), nil
}

func (g *guide) onWeb(name string, args webArgs) error {
	_, err := g.insist(name, encode(args), "I will look up "+cmp.Or(args.URL, args.Query))
	return err
}
