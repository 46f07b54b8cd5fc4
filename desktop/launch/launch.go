// Package launch finds the programs that the desktop's own menu offers, and opens them for the owner.
package launch

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/shell"
	"mvdan.cc/sh/v3/syntax"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/desktop/scene"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/ondisk"
	"github.com/oa/oa/internal/proc"
	"github.com/oa/oa/internal/suggest"
	"github.com/oa/oa/internal/trusted"
)

// An application is an entry of the desktop's menu.
type application struct {
	// title is its name in that menu, and program the one that its windows have.
	title, program string
	// names are its own, and kinds what it is, such as "text editor".
	names, kinds []string
	// command has fileMark where a file goes.
	command []string
}

const fileMark = "\x00"

// A Program is ready to be started.
type Program struct {
	Title string
	// Access asks once for an application. Anything else is a command outside the sandbox, and is judged as one.
	Access tool.Access
	argv   []string
}

// Find takes an application's name or kind, or a command line. file is an absolute path to open, or "".
func Find(c *feature.Caller, name, file string) (Program, error) {
	if name = strings.TrimSpace(name); name == "" {
		return Program{}, errors.New(`name the program to launch, such as "mousepad" or "text editor"`)
	}
	all := applications(c)
	found := fitting(all, name)
	if len(found) == 1 {
		p, err := command(c, withFile(found[0].command, file))
		if p.Title = found[0].title; !found[0].mayRun(file) {
			p.Access = tool.Access{Program: found[0].program}
		}
		return p, err
	}
	if len(found) > 1 {
		return Program{}, fmt.Errorf("%q fits %s; name one", name, strings.Join(titles(found), ", "))
	}
	argv, err := words(name)
	if err != nil {
		return Program{}, err
	}
	p, err := command(c, withFile(argv, file))
	if err != nil {
		known := titles(all)
		err = fmt.Errorf("%w%s\nApplications: %s", err, suggest.Hint(name, known), cmp.Or(strings.Join(known[:min(len(known), 40)], ", "), "none"))
	}
	return p, err
}

func titles(all []application) (titles []string) {
	for _, a := range all {
		titles = append(titles, a.title)
	}
	return titles
}

func fitting(all []application, name string) []application {
	squeeze := func(text string) string { return strings.ReplaceAll(strings.ToLower(text), " ", "") }
	wanted := strings.ToLower(name)
	for _, article := range []string{"the ", "a ", "an "} {
		wanted = strings.TrimPrefix(wanted, article)
	}
	is := func(other string) bool { return squeeze(other) == squeeze(wanted) }
	for _, fits := range []func(application) bool{
		func(a application) bool { return is(a.title) },
		func(a application) bool { return slices.ContainsFunc(a.names, is) },
		func(a application) bool { return slices.ContainsFunc(a.kinds, is) },
		func(a application) bool {
			return slices.ContainsFunc(a.kinds, func(kind string) bool { return strings.HasSuffix(strings.ToLower(kind), " "+wanted) })
		},
	} {
		found := slices.DeleteFunc(slices.Clone(all), func(a application) bool { return !fits(a) })
		// One program may have several entries, of which the plainest is meant.
		slices.SortStableFunc(found, func(a, b application) int {
			return cmp.Or(cmp.Compare(a.program, b.program), cmp.Compare(len(a.command), len(b.command)))
		})
		if found = slices.CompactFunc(found, func(a, b application) bool { return a.program == b.program }); len(found) > 0 {
			return found
		}
	}
	return nil
}

func withFile(command []string, file string) (argv []string) {
	for _, word := range command {
		if word != fileMark {
			argv = append(argv, word)
		} else if file != "" {
			argv, file = append(argv, file), ""
		}
	}
	if file != "" {
		argv = append(argv, file)
	}
	return argv
}

// mayRun reports whether an application might run a file, which the agent can write, rather than show it.
func (a application) mayRun(file string) bool {
	if file == "" {
		return false
	}
	info, err := os.Stat(file)
	return !slices.Contains(a.command, fileMark) || scene.IsCommandRunner(a.program) || slices.Contains(a.kinds, "TerminalEmulator") ||
		err == nil && !info.IsDir() && info.Mode()&0o111 != 0
}

func words(line string) ([]string, error) {
	if runtime.GOOS == "windows" {
		return []string{line}, nil
	}
	argv, err := shell.Fields(line, func(string) string { return "" })
	if err != nil || len(argv) == 0 {
		return nil, fmt.Errorf("%q is neither an application nor one program with its arguments", line)
	}
	return argv, nil
}

func command(c *feature.Caller, argv []string) (_ Program, err error) {
	quoted := make([]string, len(argv))
	for i, word := range argv {
		if quoted[i], err = syntax.Quote(word, syntax.LangBash); err != nil {
			return Program{}, err
		}
	}
	title := tool.ProgramName(filepath.Base(argv[0]))
	argv[0], err = locate(c, argv[0])
	return Program{title, tool.Access{Command: strings.Join(quoted, " "), Unsandboxed: true}, argv}, err
}

func locate(c *feature.Caller, name string) (string, error) {
	candidates := []string{name}
	switch {
	case filepath.IsAbs(name):
	case name != filepath.Base(name):
		candidates = []string{filepath.Join(c.Project.Dir, name)}
	default:
		candidates = nil
		for _, dir := range filepath.SplitList(trusted.Path(c)) {
			candidates = append(candidates, filepath.Join(dir, name), filepath.Join(dir, name+".exe"))
		}
	}
	if i := slices.IndexFunc(candidates, ondisk.IsFile); i >= 0 {
		return candidates[i], nil
	}
	return "", fmt.Errorf("no program %q is installed", name)
}

// Start runs it as no child of oa's, so that it outlives the daemon. The channel gets its end.
func (p Program) Start(dir string, environ []string) (<-chan error, error) {
	cmd := exec.Command(p.argv[0], p.argv[1:]...)
	// These have Chromium and Qt offer their trees from the start.
	cmd.Dir, cmd.Env = dir, append(slices.Clip(environ), "ACCESSIBILITY_ENABLED=1", "QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1")
	ended := make(chan error, 1)
	err := proc.DetachThen(cmd, func(err error) {
		// Explorer reports failure even when it has opened the shortcut.
		if err != nil && runtime.GOOS != "windows" {
			ended <- fmt.Errorf("%s ended at once (%w); start it in a terminal to see why", p.Title, err)
			return
		}
		ended <- nil
	})
	if err != nil {
		return nil, fmt.Errorf("%s cannot be started: %w", p.Title, err)
	}
	return ended, nil
}
