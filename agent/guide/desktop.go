package guide

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/oa/oa/agent/task"
	"github.com/oa/oa/agent/tool"
)

// desktopArgs has the arguments of every desktop tool that a guide calls.
type desktopArgs struct {
	Action    string `json:"action,omitempty"`
	Name      string `json:"name,omitempty"`
	Target    string `json:"target,omitempty"`
	Text      string `json:"text,omitempty"`
	Keys      string `json:"keys,omitempty"`
	Button    string `json:"button,omitempty"`
	ClickType string `json:"click_type,omitempty"`
	Replace   bool   `json:"replace,omitempty"`
	Window    string `json:"window,omitempty"`
	Gone      bool   `json:"gone,omitempty"`
	Timeout   int    `json:"timeout,omitempty"`
}

// makeMoves carries out steps that the task spells out, and stops at the first that fails.
func (g *guide) makeMoves(moves []task.Move) (string, error) {
	for _, m := range moves {
		if err := g.move(m); err != nil {
			return "", g.failure(err)
		}
	}
	return strings.Join(g.report, "\n"), nil
}

func (g *guide) move(m task.Move) error {
	switch m.Verb {
	case "open":
		return g.onDesktop("desktop_window", desktopArgs{Action: "launch", Name: m.Object})
	case "type":
		return g.onDesktop("desktop_type", desktopArgs{Text: m.Object, Target: m.Into})
	case "press":
		if name, isButton := strings.CutSuffix(m.Object, " button"); isButton {
			return g.onDesktop("desktop_click", desktopArgs{Target: name + " button"})
		}
		return g.onDesktop("desktop_key", desktopArgs{Keys: strings.TrimSuffix(strings.TrimPrefix(m.Object, "the "), " key")})
	case "save":
		return g.save(m.Object)
	case "double-click":
		return g.onDesktop("desktop_click", desktopArgs{Target: m.Object, ClickType: "double"})
	case "right-click":
		return g.onDesktop("desktop_click", desktopArgs{Target: m.Object, Button: "right"})
	}
	return g.onDesktop("desktop_click", desktopArgs{Target: m.Object})
}

// save goes through the dialog that most programs have.
func (g *guide) save(name string) error {
	keys := "ctrl+s"
	if runtime.GOOS == "darwin" {
		keys = "cmd+s"
	}
	if name != "" {
		// A plain save would overwrite a document that has a name already.
		keys = "shift+" + keys
	}
	if err := g.onDesktop("desktop_key", desktopArgs{Keys: keys}); err != nil || name == "" {
		return err
	}
	const patience = 10
	for _, step := range []struct {
		tool string
		args desktopArgs
	}{
		{"desktop_wait", desktopArgs{Window: "Save", Target: "Name field", Timeout: patience}},
		{"desktop_type", desktopArgs{Window: "Save", Target: "Name field", Text: g.Absolute(g.order.Place(name)), Replace: true}},
		{"desktop_click", desktopArgs{Window: "Save", Target: "Save button"}},
		{"desktop_wait", desktopArgs{Window: "Save", Gone: true, Timeout: patience}},
	} {
		if err := g.onDesktop(step.tool, step.args); err != nil {
			return err
		}
	}
	return nil
}

func (g *guide) onDesktop(name string, args desktopArgs) error {
	result, err := g.insist(name, encode(args), fmt.Sprintf("I will use %s: %s", name, cmp.Or(args.Name, args.Target, args.Keys, args.Text, args.Window)))
	switch {
	case err != nil:
		return err
	case name != "desktop_wait":
		did, _, _ := strings.Cut(result.Output, "; now showing")
		g.report = append(g.report, strings.TrimSuffix(did, ".")+".")
	}
	return nil
}

// chooseOnDesktop is choose for a request about the screen, with which the project's files have nothing to do.
func (g *guide) chooseOnDesktop() (string, error) {
	const most = 3
	found := slices.DeleteFunc(g.Tools(g.text), func(t *tool.Tool) bool { return t.Group != tool.Desktop })
	if g.order.Asks && !strings.Contains(strings.ToLower(g.text), "clipboard") || len(found) == 0 {
		if _, err := g.Call("desktop_describe", encode(desktopArgs{}), "I will look at the screen."); err != nil {
			return "", err
		}
		return g.answer()
	}
	var options []option
	for _, t := range found[:min(len(found), most)] {
		options = append(options, g.toolOption(t))
	}
	return g.pick(options)
}
