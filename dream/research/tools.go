package research

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/dream/research/logbook"
	"github.com/oa/oa/internal/amount"
)

// Tools returns those with which a conversation runs the loop by hand.
func (l *Lab) Tools() []tool.Tool {
	spec := func(name, doc, keywords string, effect tool.Effect) tool.Spec {
		return tool.Spec{Name: name, Doc: doc, Keywords: "autoresearch experiment benchmark metric optimise " + keywords, Group: tool.Unattended, Effect: effect}
	}
	return []tool.Tool{
		tool.New(spec("init_experiment", "Begin an experiment on the benchmark autoresearch.sh.", "start baseline", tool.Write), l.initTool),
		tool.New(spec("run_experiment", "Measure the changed files with autoresearch.sh and the checks.", "noise", tool.Command), l.runTool),
		tool.New(spec("log_experiment", "Keep, discard or retry the last run of the experiment.", "record result", tool.Write), l.logTool),
		tool.New(spec("autoresearch", "Set up, show or control the unattended experiment loop.", "overnight training uv", tool.Settings), l.actionTool),
	}
}

// writes is the access of a call that changes some of the experiment's files.
func writes(env *tool.Env, names ...string) (access tool.Access, err error) {
	if env.Confined {
		return access, errors.New("oa itself measures and logs the work in a worktree; change the files, and end your turn")
	}
	f, err := logbook.Open(env.Project)
	for _, name := range names {
		resolved, failure := env.Resolve(f.Abs(name))
		access.Writes, err = append(access.Writes, resolved), cmp.Or(err, failure)
	}
	return access, err
}

type initArgs struct {
	Name      string `json:"name" desc:"The goal, in a line" alias:"goal,objective"`
	Metric    string `json:"metric_name,omitempty" desc:"The METRIC that decides; by default the first" alias:"metric,primary_metric"`
	Unit      string `json:"metric_unit,omitempty" alias:"unit"`
	Direction string `json:"direction,omitempty" enum:"lower,higher" desc:"Which is better"`
}

func (initArgs) Access(env *tool.Env) (tool.Access, error) { return writes(env, logbook.LogFile) }

func (l *Lab) initTool(_ context.Context, env *tool.Env, args initArgs) (tool.Result, error) {
	h, err := newHeader(args.Name, args.Metric, args.Unit, args.Direction)
	if err != nil {
		return tool.Result{}, err
	}
	f, err := logbook.Open(env.Project)
	if err != nil {
		return tool.Result{}, err
	}
	h.ID, h.Metric, h.Unit = strings.ToLower(rand.Text()[:8]), cmp.Or(h.Metric, f.Config.MetricName), cmp.Or(h.Unit, f.Config.MetricUnit)
	h.Direction = cmp.Or(h.Direction, logbook.ParseDirection(f.Config.Direction))
	if err := l.held(env.Project, func() error { return f.Begin(*h, time.Now()) }); err != nil {
		return tool.Result{}, err
	}
	text := "Call run_experiment for the baseline, before you change anything."
	if !f.Has(logbook.BenchmarkFile) {
		text = "Write " + f.Path(logbook.BenchmarkFile) + ", which prints `METRIC name=value`, and " + logbook.ChecksFile + " if results can go wrong. " + text
	}
	return tool.Result{Output: "The experiment has begun. " + text, Data: h, Changed: []string{f.Abs(logbook.LogFile)}}, nil
}

type runArgs struct {
	Description   string  `json:"description,omitempty" desc:"What was changed" alias:"summary"`
	Command       string  `json:"command,omitempty" desc:"Only ./autoresearch.sh"`
	Timeout       float64 `json:"timeout_seconds,omitempty" desc:"Default 600"`
	ChecksTimeout float64 `json:"checks_timeout_seconds,omitempty" desc:"Default 300"`
}

func (a runArgs) Access(env *tool.Env) (tool.Access, error) {
	words := slices.DeleteFunc(strings.Fields(a.Command), func(word string) bool {
		return slices.Contains([]string{"bash", "sh", "env", "time", "nice", "nohup"}, word)
	})
	if a.Command != "" && (len(words) != 1 || path.Clean(words[0]) != logbook.BenchmarkFile && words[0] != filepath.Join(env.Project, logbook.BenchmarkFile)) {
		return tool.Access{}, errors.New("only ./autoresearch.sh may be run; put the command in that file, and leave this argument out")
	}
	if !logbook.IsTimeout(a.Timeout) || !logbook.IsTimeout(a.ChecksTimeout) {
		return tool.Access{}, errors.New("a timeout is a number of seconds above 0 and under a year")
	}
	access, err := writes(env, logbook.LogFile)
	access.Command = "bash ./" + logbook.BenchmarkFile
	return access, err
}

func (l *Lab) runTool(ctx context.Context, env *tool.Env, args runArgs) (tool.Result, error) {
	now, book, err := look(env.Project)
	if err != nil {
		return tool.Result{}, err
	}
	e := book.Current()
	if site, _ := e.Site(); site.Harness != "" && site.Harness != now.Harness {
		return tool.Result{}, errors.New("refused: the benchmark or the checks have changed since the baseline. Put them back, or begin a new experiment with init_experiment")
	}
	if most := cmp.Or(now.Folder.Config.MaxIterations, e.MaxIterations); most > 0 && len(e.Runs) >= most {
		return tool.Result{}, fmt.Errorf("the experiment has made the %s that maxIterations in %s allows; stop here", amount.Of(most, "run"), logbook.ConfigFile)
	}
	answer, err := l.byHand(ctx, call{Description: args.Description, Timeouts: timeouts{args.Timeout, args.ChecksTimeout}})
	return tool.Result{Output: answer.Text, Data: answer.Run, Failed: answer.Run.Status == logbook.Crashed || answer.Run.Status == logbook.ChecksFailed || len(answer.Run.Refused) > 0}, err
}

type logArgs struct {
	Decision    string `json:"decision" enum:"keep|kept,discard|discarded|crash|crashed|checks_failed,retry|retried,pending" alias:"status" desc:"discard takes the change back"`
	Description string `json:"description,omitempty" desc:"What was changed" alias:"summary"`
	Learned     string `json:"learned,omitempty" desc:"What later runs should know" alias:"notes,hypothesis"`
	// Notes written for other programs tell a model to give it.
	Metric float64 `json:"metric,omitempty" desc:"Ignored: the run's own value is logged"`
}

func (a logArgs) Access(env *tool.Env) (tool.Access, error) {
	access, err := writes(env, logbook.LogFile)
	if book, _ := logbook.Read(env.Project); a.Decision == string(logbook.Discard) && book.Current().Last().Decision == logbook.Pending {
		for _, file := range book.Current().Last().Files {
			resolved, failure := env.Resolve(filepath.Join(env.Project, file))
			access.Writes, err = append(access.Writes, resolved), cmp.Or(err, failure)
		}
	}
	return access, err
}

func (l *Lab) logTool(ctx context.Context, env *tool.Env, args logArgs) (tool.Result, error) {
	now, book, err := look(env.Project)
	if err != nil {
		return tool.Result{}, err
	}
	e, c := book.Current(), call{Description: args.Description, Decision: logbook.Decision(args.Decision)}
	last := e.Last()
	if last.Description == "baseline" && last.Decision == c.Decision || last.Decision == logbook.Pending && c.Decision == logbook.Pending {
		return tool.Result{Output: describe(e.Header, last) + " It is in the log already.", Data: last}, nil
	}
	if err := maySettle(last, c.Decision); err != nil {
		return tool.Result{}, err
	}
	if site, _ := e.Site(); site.Harness != now.Harness {
		return tool.Result{}, errors.New("refused: the benchmark or the checks have changed since the run. Put them back first")
	}
	if args.Learned != "" {
		c.Notes, _ = json.Marshal(map[string]string{"learned": head(args.Learned, 2000)})
	}
	answer, err := l.byHand(ctx, c)
	result := tool.Result{Output: answer.Text, Data: answer.Run, Failed: answer.Run.Decision == logbook.Pending, Changed: []string{now.Folder.Abs(logbook.LogFile)}}
	if c.Decision == logbook.Discard {
		for _, file := range answer.Run.Files {
			result.Changed = append(result.Changed, filepath.Join(env.Project, file))
		}
	}
	return result, err
}

type actionArgs struct {
	Action string `json:"action" enum:"status,setup,create,resume|start|run,pause|stop,hooks,backup,backups,restore,export,finalize,clear"`
	Args   string `json:"args,omitempty" desc:"As after /autoresearch ACTION"`
}

func (a actionArgs) Access(env *tool.Env) (tool.Access, error) {
	if slices.ContainsFunc(new(Lab).actions(), func(each action) bool { return each.name == a.Action && each.looks }) {
		f, err := logbook.Open(env.Project)
		return tool.Access{Looks: true, Reads: []string{f.Abs(logbook.LogFile)}}, err
	}
	return writes(env, logbook.LogFile, logbook.BenchmarkFile)
}

func (l *Lab) actionTool(ctx context.Context, _ *tool.Env, args actionArgs) (tool.Result, error) {
	// Nobody can follow a loop from a call, so the call waits for its baseline.
	text, err := l.act(desk.Detach(ctx), l.c.CallerOf(ctx), args.Action, strings.TrimSpace(args.Args))
	return tool.Result{Output: text}, err
}
