package desktop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/desktop/macro"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
)

type macroArgs struct {
	Name string `json:"name" alias:"macro"`
	Each string `json:"each,omitempty" desc:"A CSV or XLSX file" alias:"file,path,table,csv"`
}

func (a *macroArgs) Access(env *tool.Env) (tool.Access, error) {
	if a.Each == "" {
		return tool.Access{}, nil
	}
	path, err := env.Resolve(a.Each)
	if err != nil {
		return tool.Access{}, fmt.Errorf("cannot use the path %q: %w", a.Each, err)
	}
	a.Each = path
	return tool.Access{Reads: []string{path}}, nil
}

// Played is the data of desktop_macro.
type Played struct {
	Rows []macro.Row `json:"rows,omitempty"`
}

// A run is a macro that is being played.
type run struct {
	name string
	// own is set when the owner started it, and no task.
	own       bool
	row, rows atomic.Int64
	stop      context.CancelCauseFunc
}

func (r *run) String() string {
	if r.rows.Load() == 0 {
		return "running the macro " + r.name
	}
	return fmt.Sprintf("running the macro %s, at row %d of %d", r.name, r.row.Load(), r.rows.Load())
}

var errStopped = errors.New("it was stopped")

// StopOwnMacro ends a macro that the owner has started, and says so. With none it returns "". A task's own ends with that task.
func (s *Service) StopOwnMacro() string { return s.stopMacro(func(r *run) bool { return r.own }) }

func (s *Service) stopMacro(meant func(*run) bool) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.running == nil || !meant(s.running) {
		return ""
	}
	s.running.stop(errStopped)
	return "Stopped " + s.running.String() + "."
}

// claim allows one run at a time, on any display, since two would enter the same rows.
func (s *Service) claim(r *run) (release func(), err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.running != nil {
		return nil, fmt.Errorf("oa is %s; /macro stop ends that", s.running)
	}
	s.running = r
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.running = nil
	}, nil
}

func (s *Service) runMacro(ctx context.Context, env *tool.Env, args macroArgs) (tool.Result, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	r := &run{name: args.Name, own: s.conversation(env.Session).attended(), stop: stop}
	release, err := s.claim(r)
	if err != nil {
		return tool.Result{}, err
	}
	defer release()
	return acting(s, r.play)(ctx, env, args)
}

func (r *run) play(ctx context.Context, c call, args macroArgs) (tool.Result, error) {
	job, err := c.shelf.Open(ctx, c.host.DB, args.Name, args.Each, c.Caller.Getenv)
	if err != nil {
		return tool.Result{}, err
	}
	r.rows.Store(int64(len(job.Rows)))
	doneBefore := job.Count(macro.Done)
	err = job.Run(ctx, macro.Player{Hands: c.Hands, Launch: c.launch}, func(row int) { r.row.Store(int64(row)) })
	if err != nil {
		err = fmt.Errorf("the macro %s stopped at %w", args.Name, err)
	}
	switch {
	case job.Rows != nil:
		entered := fmt.Sprintf("Entered %d rows now.", job.Count(macro.Done)-doneBefore)
		output := strings.Join(append(job.Bindings, entered, job.Report()), "\n")
		return tool.Result{Output: output, Data: Played{job.Rows}, Failed: job.Count(macro.Done) < len(job.Rows)}, err
	case err != nil:
		return tool.Result{}, err
	}
	return tool.Result{Output: fmt.Sprintf("Ran the macro %s: all %d steps verified.", args.Name, job.Steps()), Data: Played{}}, nil
}

// eachOption takes a file name in quotes, or all up to the end of the line.
var eachOption = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|\s)--each(?:[= ]\s*(?:"([^"]*)"|'([^']*)'|(.*))|$)`)
})

func (s *Service) macroCommand(ctx context.Context, c *feature.Caller, text string) (string, error) {
	var file string
	if found := eachOption().FindStringSubmatch(text); found != nil {
		if file = strings.TrimSpace(cmp.Or(found[1], found[2], found[3])); file == "" {
			return "", feature.Usagef("--each needs a CSV or XLSX file")
		}
		if rest, home := strings.CutPrefix(file, "~/"); home {
			file = filepath.Join(config.UserHome(c.Getenv), rest)
		} else if !filepath.IsAbs(file) {
			file = filepath.Join(c.Dir, file)
		}
		text = strings.Replace(text, found[0], " ", 1)
	}
	words := strings.Fields(text)
	is := func(verb string, more int) bool { return len(words) == 1+more && words[0] == verb }
	switch {
	case len(words) == 0, is("list", 0), is("status", 0):
		return s.listMacros(), nil
	case is("record", 1) && c.Spoken:
		return "", feature.Usagef("a voice cannot have your typing recorded, since anyone could say it; type the command")
	case is("record", 1):
		return s.beginRecording(ctx, c, words[1])
	case is("stop", 0), is("cancel", 0):
		if stopped := s.stopMacro(func(*run) bool { return true }); stopped != "" {
			return stopped, nil
		}
		return s.endRecording(words[0] == "stop")
	case is("run", 1):
		return own(ctx, s, c, "desktop_macro", macroArgs{words[1], file})
	case is("show", 1), is("status", 1):
		return s.showMacro(ctx, c, words[1], file, nil)
	case is("mark", 3) && file != "" && slices.Contains([]macro.State{macro.Done, macro.Todo}, macro.State(words[3])):
		return s.showMacro(ctx, c, words[1], file, func(job *macro.Job) error { return job.Mark(words[2], macro.State(words[3])) })
	}
	return "", feature.Usagef("write /macro record NAME, /macro stop, /macro run NAME [--each FILE], /macro show NAME [--each FILE], " +
		"or /macro mark NAME ROWS done|todo --each FILE")
}

func (s *Service) listMacros() string {
	text := "There is no macro yet; /macro record NAME makes one."
	if names := s.shelf.Names(); names != nil {
		text = fmt.Sprintf("Macros in %s: %s", s.shelf, strings.Join(names, ", "))
	}
	if doing := s.status().Detail; doing != "" {
		text += "\nNow " + doing + "."
	}
	return text
}

// showMacro gives the steps, or with a file how its rows stand after a change, if any.
func (s *Service) showMacro(ctx context.Context, c *feature.Caller, name, file string, change func(*macro.Job) error) (string, error) {
	if file == "" {
		steps, err := s.shelf.Load(name)
		path, _ := s.shelf.Path(name)
		return path + ":\n" + macro.List(steps), err
	}
	file, err := filepath.EvalSymlinks(file)
	if err != nil {
		return "", err
	}
	job, err := s.shelf.Open(ctx, s.host.DB, name, file, c.Getenv)
	if err == nil && change != nil {
		if s.status().State == "running" {
			return "", feature.Usagef("a macro is running; /macro stop ends it")
		}
		err = change(job)
	}
	if err != nil {
		return "", err
	}
	return strings.Join(append(job.Bindings, job.Report()), "\n"), nil
}

func macroArguments(_ context.Context, c *feature.Caller) (arguments []feature.Argument, _ error) {
	for _, name := range shelfIn(c.Home).Names() {
		for _, verb := range []string{"run", "show", "mark"} {
			arguments = append(arguments, feature.Argument{After: verb, Value: name})
		}
	}
	return arguments, nil
}

func shelfIn(home config.Home) macro.Shelf { return macro.Shelf(filepath.Join(home.Dir, "macros")) }
