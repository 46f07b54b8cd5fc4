package shell

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/oa/oa/agent/tool"
)

type diagnosticsArgs struct {
	Path string `json:"path,omitempty" alias:"file,file_path,dir"`
}

// Diagnostics is the Data of diagnostics.
type Diagnostics struct {
	// Checkers names those that ran.
	Checkers []string  `json:"checkers"`
	Findings []Finding `json:"findings"`
}

// A Finding is one complaint of a checker.
type Finding struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Message string `json:"message"`
}

func (a diagnosticsArgs) Access(env *tool.Env) (tool.Access, error) {
	path, err := env.Resolve(cmp.Or(a.Path, "."))
	if err != nil {
		return tool.Access{}, err
	}
	checks, err := findChecks(env, path)
	var commands []string
	for _, c := range checks {
		for _, argv := range c.commands {
			commands = append(commands, quoteWords(argv...))
		}
	}
	return tool.Access{Reads: []string{path}, Command: strings.Join(commands, "; ")}, err
}

func (b *Toolbox) diagnostics(ctx context.Context, env *tool.Env, args diagnosticsArgs) (tool.Result, error) {
	path, err := env.Resolve(cmp.Or(args.Path, "."))
	if err != nil {
		return tool.Result{}, err
	}
	checks, err := findChecks(env, path)
	if err != nil {
		return tool.Result{}, err
	}
	data := Diagnostics{Checkers: []string{}, Findings: []Finding{}}
	var lines, problems []string
	for _, c := range checks {
		findings, err := b.runCheck(ctx, env, c)
		data.Findings = append(data.Findings, findings...)
		if err != nil {
			problems = append(problems, err.Error())
			continue
		}
		data.Checkers = append(data.Checkers, c.name)
		if c.skipped > 0 {
			problems = append(problems, fmt.Sprintf("%s left out %d files; give a narrower path", c.name, c.skipped))
		}
	}
	for _, f := range data.Findings {
		lines = append(lines, fmt.Sprintf("%s:%d: %s", f.File, f.Line, f.Message))
	}
	// Findings are an answer. The call fails only if a clean result cannot be trusted.
	failed := len(data.Checkers) < len(checks) && len(data.Findings) == 0
	if len(data.Checkers) > 0 {
		problems = append(problems, fmt.Sprintf("findings from %s: %d", strings.Join(data.Checkers, ", "), len(data.Findings)))
	}
	return tool.Result{Output: withNotes(strings.Join(lines, "\n"), problems...), Data: data, Failed: failed}, nil
}

func (b *Toolbox) runCheck(ctx context.Context, env *tool.Env, c check) ([]Finding, error) {
	j, err := b.projectJob(env)
	if err != nil {
		return nil, err
	}
	name := c.commands[0][0]
	program := lookPath(projectPath(env, c.dir), name)
	if program == "" {
		return nil, fmt.Errorf("%s is not on PATH, so its files were not checked; install it", name)
	}
	var findings []Finding
	for _, argv := range c.commands {
		j.dir, j.argv = c.dir, append([]string{program}, argv[1:]...)
		run, err := b.run(ctx, j, maxTimeout)
		if err != nil {
			return findings, err
		}
		found := parseFindings(env, c.dir, run.Output)
		findings = append(findings, found...)
		if run.stopped() || run.failed() && len(found) == 0 {
			return findings, fmt.Errorf("%s did not finish (%s): %s", c.name, run.ending(), strings.TrimSpace(run.Output))
		}
	}
	return findings, nil
}

// findingLine matches file:1:2: text, file(1,2): text, file: line 1: text and Node's bare file:1.
var findingLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:vet: )?(\S.*?\.\w+)(?::|\(|: line )(\d+)(?:[:,]\d+)?\)?(?::\s*(.*))?$`)
})

func parseFindings(env *tool.Env, dir, output string) []Finding {
	var findings []Finding
	for line := range strings.Lines(output) {
		line = strings.TrimRight(line, "\n")
		// Node names the error some lines after the place.
		if n := len(findings); n > 0 && findings[n-1].Message == "" && strings.HasPrefix(line, "SyntaxError: ") {
			findings[n-1].Message = line
		}
		match := findingLine().FindStringSubmatch(line)
		if match == nil {
			continue
		}
		number, _ := strconv.Atoi(match[2])
		if f := (Finding{env.Display(locate(env, dir, match[1])), number, match[3]}); !slices.Contains(findings, f) {
			findings = append(findings, f)
		}
	}
	return findings
}

// locate makes a reported path absolute. Cargo's are relative to a workspace above dir.
func locate(env *tool.Env, dir, file string) string {
	if filepath.IsAbs(file) {
		return file
	}
	return filepath.Join(cmp.Or(nearest(env, dir, file), dir), file)
}
