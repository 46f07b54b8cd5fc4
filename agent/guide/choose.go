package guide

import (
	"slices"
	"strings"

	"github.com/oa/oa/agent/task"
	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/assets"
)

// An option is one thing that the model can choose to do.
type option struct {
	label string
	do    func() (string, error)
}

const (
	choiceTokens = 200
	inWords      = "Answer in words"
)

// choose lets the model pick the next step, where the task's wording does not settle it.
func (g *guide) choose(existing, missing []string) (string, error) {
	return g.pick(g.options(existing, missing))
}

func (g *guide) pick(options []option) (string, error) {
	switch {
	case len(options) == 1 && options[0].label == inWords:
		return g.Answer("")
	case len(options) == 1:
		return options[0].do()
	}
	labels := make([]string, len(options))
	for i, o := range options {
		labels[i] = o.label
	}
	reply, err := g.Ask(Question{
		Note:     assets.Prompt("guide-choose", "options", "- "+strings.Join(labels, "\n- ")),
		Activity: "Choosing a step.", Schema: encode(choiceSchema{"string", labels}), MaxTokens: choiceTokens,
	})
	if err != nil {
		return "", err
	}
	plain := strings.ToLower(strings.Trim(reply, "\"-. \n"))
	if at := slices.IndexFunc(labels, func(label string) bool { return strings.HasPrefix(plain, strings.ToLower(label)) }); at >= 0 {
		return options[at].do()
	}
	if plain == "" {
		return g.answer()
	}
	// The server forced nothing, and the model simply answered.
	return reply, nil
}

func (g *guide) options(existing, missing []string) []option {
	var options []option
	changing := func(label string, change func() error) {
		options = append(options, option{label, func() (string, error) {
			if err := change(); err != nil {
				return "", g.failure(err)
			}
			return strings.Join(g.report, "\n"), nil
		}})
	}
	files := g.likelyFiles(existing)
	// A file that the user did not name is changed only on an order to change something.
	if g.order.Changes || !g.order.Asks && len(g.order.Names) > 0 {
		for _, file := range files {
			changing("Change the file "+file, func() error { return g.edit(file, "") })
		}
		for _, name := range g.order.Targets(missing) {
			changing("Create the file "+name, func() error { return g.create(name) })
		}
	}
	if g.order.Creates && len(missing) == 0 {
		changing("Create a new file", g.createUnnamed)
	}
	if g.order.Changes && g.order.AboutFiles && len(options) > 0 {
		return options
	}
	for _, file := range files {
		options = append(options, option{"Read the file " + file, func() (string, error) { return g.explain([]string{file}) }})
	}
	if !g.order.AboutMachine && len(g.order.Names) == 0 {
		// Offered a shell, a weak model takes it for anything, "say hello" included.
		return append(options, option{inWords, g.answer})
	}
	for _, found := range g.otherTools() {
		options = append(options, g.toolOption(found))
	}
	return append(options, option{"Run a shell command", g.command}, option{inWords, g.answer})
}

func (g *guide) toolOption(found *tool.Tool) option {
	return option{strings.TrimSuffix(found.Doc, ".") + " (" + found.Name + ")", func() (string, error) { return g.use(found) }}
}

// likelyFiles returns the files that the task names, else those that its words are in, else the one changed last.
func (g *guide) likelyFiles(existing []string) []string {
	var files []string
	for _, name := range existing {
		files = append(files, g.find(name)...)
	}
	if len(files) > 0 || len(g.order.Names) > 0 || g.order.Creates {
		return files
	}
	if recent := g.Recent(); recent != "" && slices.Contains(g.Locate(recent), recent) {
		files = append(files, recent)
	}
	for _, file := range g.suspects(g.text) {
		if len(files) < 2 && !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	return files
}

// otherTools returns the best tools for the task beyond the core, whose work the other options cover.
func (g *guide) otherTools() []*tool.Tool {
	const most = 2
	found := slices.DeleteFunc(g.Tools(g.text), func(t *tool.Tool) bool {
		// Facts come to a guided model unasked, and "how much memory is free?" is not about them.
		return t.Group == tool.Core || t.Group == tool.Desktop || t.Group == tool.Time || t.Effect == tool.Write || strings.HasPrefix(t.Name, "memory_")
	})
	return found[:min(len(found), most)]
}

func (g *guide) createUnnamed() error {
	reply, err := g.Ask(Question{Note: assets.Prompt("guide-name"), Schema: stringSchema("path"), MaxTokens: choiceTokens})
	if err != nil {
		return err
	}
	name, _ := stringOf(reply, "path")
	// The model invents folders such as /home/user, so only the name counts.
	name = name[strings.LastIndexAny(name, `/\`)+1:]
	if len(task.Names(name)) != 1 || len(g.Locate(name)) > 0 {
		return giveUpf("the model found no new name for the file; name it in the task")
	}
	return g.write(name)
}

// maxTries is how often a command or a call may fail before the guide gives up.
const maxTries = 2

// command has the model write a shell command, and runs it.
func (g *guide) command() (string, error) {
	return g.try(func() (tool.Result, error) {
		command := g.TestCommand()
		if !g.order.RunsTests || command == "" {
			reply, err := g.Ask(Question{
				Note:     assets.Prompt("guide-command", "task", repeated(g.text)),
				Activity: "Writing a command.", Schema: stringSchema("command"), MaxTokens: choiceTokens,
			})
			if err != nil {
				return tool.Result{}, err
			}
			if command, _ = stringOf(reply, "command"); command == "" {
				return tool.Result{Failed: true, Output: "the model wrote no command"}, nil
			}
		}
		result, err := g.Call("shell", encode(shellArgs{command}), "I will run: "+command)
		// Failing tests are what the user asked to see, not a fault of the command.
		result.Failed = result.Failed && !g.order.RunsTests
		return result, err
	})
}

// use has the model fill in a tool's arguments, and calls it.
func (g *guide) use(found *tool.Tool) (string, error) {
	return g.try(func() (tool.Result, error) {
		reply, err := g.Ask(Question{
			Note:     assets.Prompt("guide-arguments", "tool", found.Signature(), "doc", found.Doc, "task", repeated(g.text)),
			Activity: "Calling " + found.Name + ".", Schema: found.Declaration().Parameters, MaxTokens: newFileTokens,
		})
		if err != nil || reply == "" {
			return tool.Result{Failed: true, Output: "the model's call was cut off"}, err
		}
		return g.Call(found.Name, withoutInventions(found, reply, g.text), "")
	})
}

// try repeats an act until it works, and then has the model tell the user.
func (g *guide) try(act func() (tool.Result, error)) (string, error) {
	for tries := 1; ; tries++ {
		result, err := act()
		switch {
		case err != nil:
			return "", err
		case !result.Failed:
			return g.answer()
		case tries == maxTries:
			return "", g.failure(giveUpf("%s", lastLines(result, 8)))
		}
	}
}
