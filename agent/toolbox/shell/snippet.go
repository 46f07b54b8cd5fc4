package shell

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/sandbox"
)

type snippetArgs struct {
	Language string  `json:"language" enum:"python,javascript,typescript,bash" alias:"lang"`
	Code     string  `json:"code" alias:"source,script"`
	Timeout  float64 `json:"timeout,omitempty" desc:"Seconds"`
}

// Access shows the snippet as the command that it amounts to.
func (a snippetArgs) Access(*tool.Env) (tool.Access, error) {
	if strings.TrimSpace(a.Code) == "" {
		return tool.Access{}, errors.New("code is empty; give the program's text")
	}
	switch a.Language {
	case "bash":
		return tool.Access{Command: a.Code}, nil
	case "python":
		return tool.Access{Command: quoteWords("python3", "-c", a.Code)}, nil
	}
	return tool.Access{Command: quoteWords("node", "-e", a.Code)}, nil
}

// A snippet is a program that is ready to run.
type snippet struct {
	file, source string
	// programs are the interpreter's names, the usual one first. image has it too.
	programs, flags []string
	image           string
}

func newSnippet(language, code string) (snippet, error) {
	switch language {
	case "python":
		return snippet{file: "main.py", source: code, programs: []string{"python3", "python"}, image: "python:3-alpine"}, nil
	case "bash":
		return snippet{file: "main.sh", source: code, programs: []string{"bash"}, image: "bash:5"}, nil
	case "javascript":
		return nodeSnippet(code), nil
	case "typescript":
		stripped, err := stripTypes(code)
		return nodeSnippet(stripped, "--enable-source-maps"), err
	}
	return snippet{}, fmt.Errorf("language %q is unknown; use python, javascript, typescript or bash", language)
}

func (b *Toolbox) codeSandbox(ctx context.Context, env *tool.Env, args snippetArgs) (tool.Result, error) {
	timeout, err := timeLimit(args.Timeout)
	if err != nil {
		return tool.Result{}, err
	}
	s, err := newSnippet(args.Language, args.Code)
	if err != nil {
		return tool.Result{}, err
	}
	var run Run
	program := lookPath(trustedPath(env), s.programs...)
	if program != "" && b.box.Kind() != sandbox.None {
		run, err = b.runSnippet(ctx, env, program, s, timeout)
	} else if docker := b.findDocker(ctx, env); docker != nil {
		run, err = docker.run(ctx, s, timeout)
	} else if b.box.Kind() == sandbox.None {
		err = errors.New("nothing here can isolate the code; install bubblewrap (see `oa doctor`) or start Docker, or use shell")
	} else {
		err = fmt.Errorf("%s is not on PATH outside the project; install it or start Docker, or use another language", s.programs[0])
	}
	if err != nil {
		return tool.Result{}, err
	}
	var notes []string
	if run.failed() && mentions(run.Output, "no such file", "permission denied", "not permitted", "unreachable", "resolution", "enoent", "eai_again") {
		notes = append(notes, "code_sandbox sees no project and has no network. Use shell for those.")
	}
	return run.result(notes...), nil
}

func (b *Toolbox) runSnippet(ctx context.Context, env *tool.Env, program string, s snippet, timeout time.Duration) (Run, error) {
	dir, err := b.scratch.newDir()
	if err != nil {
		return Run{}, fmt.Errorf("create the snippet's folder: %w", err)
	}
	defer removeTree(dir)
	work, temp := filepath.Join(dir, "work"), filepath.Join(dir, "tmp")
	if err := errors.Join(os.Mkdir(work, 0o700), os.Mkdir(temp, 0o700), os.WriteFile(filepath.Join(work, s.file), []byte(s.source), 0o600)); err != nil {
		return Run{}, fmt.Errorf("save the snippet: %w", err)
	}
	// Variables such as VIRTUAL_ENV would send the interpreter into the project.
	environ := slices.DeleteFunc(slices.Clone(env.Environ), func(entry string) bool {
		return strings.HasPrefix(entry, "OA_") || slices.ContainsFunc(pathsIn(entry), func(path string) bool { return withinAny(workspace(env), path) })
	})
	return b.run(ctx, job{
		argv: slices.Concat([]string{program}, s.flags, []string{s.file}), dir: work,
		environ: append(environ, "PATH="+strings.Join(trustedPath(env), string(filepath.ListSeparator))),
		policy: &sandbox.Policy{
			Write: []string{work}, Hidden: slices.Concat(hiddenPaths(env), workspace(env)), Temp: temp, Offline: true, NoSocket: true,
		},
	}, timeout)
}

// quoteWords writes argv as a shell would read it.
func quoteWords(argv ...string) string {
	words := make([]string, len(argv))
	for i, word := range argv {
		if words[i] = word; word == "" || strings.ContainsAny(word, " \t\r\n'\"\\$`&|;<>(){}[]*?!#~") {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}
