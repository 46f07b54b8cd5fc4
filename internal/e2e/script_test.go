//go:build linux

package e2e

import (
	"errors"
	"flag"
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/oa/oa/internal/testkit/modelserver"
)

// A stage is what a script's commands share.
type stage struct {
	*machine
	// model is the one that was started last.
	model *model
}

type stageKey struct{}

func stageOf(ts *testscript.TestScript) *stage { return ts.Value(stageKey{}).(*stage) }

// TestScripts runs each file in testdata with $WORK as the project. Beside testscript's own commands:
//
//	server VARIABLE [-api API] [-key KEY] [-name MODEL] [-vision]   start a model, and put its URL in the variable
//	reply say TEXT | call TOOL JSON | fail STATUS MESSAGE           queue the model's next step
//	sent [key]                                                      print the last request, or its Authorization header
//	exits STATUS PROGRAM ARGS…                                      like exec, with an exact exit status
//	holders TEXT                                                    print the files of oa's home and the project that hold the text
func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir: "testdata", RequireUniqueNames: true,
		Setup: func(env *testscript.Env) error {
			m, err := newMachine("")
			if err != nil {
				return err
			}
			env.Vars, env.Values[stageKey{}] = append(env.Vars, m.environ...), &stage{machine: m}
			env.Defer(func() {
				if err := m.close(); err != nil {
					t.Error(err)
				}
			})
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"server": serverCommand, "reply": replyCommand, "sent": sentCommand, "exits": exitsCommand, "holders": holdersCommand,
		},
	})
}

func serverCommand(ts *testscript.TestScript, _ bool, args []string) {
	var config modelserver.Config
	flags := flag.NewFlagSet("server", flag.ContinueOnError)
	flags.StringVar((*string)(&config.API), "api", "", "")
	flags.StringVar(&config.Key, "key", "", "")
	flags.StringVar(&config.Model, "name", "", "")
	flags.BoolVar(&config.Vision, "vision", false, "")
	ts.Check(flags.Parse(args[1:]))
	m, err := startModel(config)
	ts.Check(err)
	ts.Defer(m.Close)
	ts.Setenv(args[0], m.URL)
	stageOf(ts).model = m
}

func replyCommand(ts *testscript.TestScript, _ bool, args []string) {
	switch m := stageOf(ts).model; args[0] {
	case "say":
		m.queue(modelserver.Say(args[1]))
	case "call":
		m.queue(modelserver.Call(args[1], args[2]))
	case "fail":
		status, err := strconv.Atoi(args[1])
		ts.Check(err)
		m.queue(modelserver.Fail(status, args[2]))
	default:
		ts.Fatalf("reply takes say, call or fail")
	}
}

func sentCommand(ts *testscript.TestScript, _ bool, args []string) {
	request := stageOf(ts).model.last()
	if len(args) > 0 {
		fmt.Fprintln(ts.Stdout(), request.Header.Get("Authorization"))
	} else {
		fmt.Fprintln(ts.Stdout(), string(request.Body))
	}
}

func exitsCommand(ts *testscript.TestScript, _ bool, args []string) {
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || strconv.Itoa(exit.ExitCode()) != args[0] {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
}

func holdersCommand(ts *testscript.TestScript, _ bool, args []string) {
	files := append(filesWith(stageOf(ts).home, args[0]), filesWith(ts.Getenv("WORK"), args[0])...)
	fmt.Fprintf(ts.Stdout(), "[%s]\n", strings.Join(files, " "))
}
