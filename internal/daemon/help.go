package daemon

import (
	"context"
	"strings"

	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/suggest"
)

func (d *daemon) help(_ context.Context, _ order, args string) (response, error) {
	if args != "" {
		name, _, _ := api.SplitCommand("/" + strings.TrimPrefix(args, "/"))
		c, err := d.findCommand(name)
		return response{text: strings.TrimSpace("/"+c.name+" "+c.usage) + "\n" + c.doc}, err
	}
	var rows [][]string
	for _, c := range d.commands {
		rows = append(rows, []string{"/" + c.name, c.doc})
	}
	return response{text: table(rows)}, nil
}

// synonyms are what other programs call these commands.
var synonyms = map[string]string{
	"clear": "new", "reset": "new", "quit": "exit", "q": "exit", "bye": "exit", "cancel": "stop", "abort": "stop",
	"history": "sessions", "settings": "config", "permissions": "approvals", "rewind": "edit", "usage": "cost",
}

// commandHint compares names without their slash, which would make any two look alike.
func commandHint(name string, names []string) string {
	meant := synonyms[name]
	if meant == "" && suggest.Hint(name, names) != "" {
		meant, _ = suggest.Nearest(name, names)
	}
	if meant == "" {
		return ""
	}
	return `; did you mean "/` + meant + `"?`
}
