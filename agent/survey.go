package agent

import (
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"

	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/agent/tool"
)

// These methods are guide.Project: what a guide may see without a call. The gate still decides.

func (l *lead) ruling(name, path string) (policy.Decision, error) {
	found, err := l.agent.tools.Find(name)
	if err != nil {
		return policy.Decision{}, err
	}
	resolved, err := l.Env.Resolve(path)
	if err != nil {
		return policy.Decision{}, err
	}
	access := tool.Access{Reads: []string{resolved}}
	if found.Effect == tool.Write {
		access = tool.Access{Writes: access.Reads}
	}
	return l.Gate.Check(found.Spec, access), nil
}

func (l *lead) Text(path string) (string, error) {
	decision, err := l.ruling("file_read", path)
	if err != nil {
		return "", err
	}
	if decision.Verdict != policy.Allow {
		return "", errors.New("cannot read " + path + ": " + decision.Reason)
	}
	text, err := l.agent.workspace.Text(l.Env, path)
	return l.Redact(text), err
}

func (l *lead) Refusal(path string) error {
	decision, err := l.ruling("file_edit", path)
	if err == nil && decision.Verdict == policy.Deny {
		return errors.New("cannot change " + path + ": " + decision.Reason)
	}
	return err
}

func (l *lead) Locate(name string) []string {
	return l.display(l.agent.workspace.Locate(l.ctx, l.Env, name))
}

func (l *lead) Files() []string { return l.display(l.agent.workspace.Files(l.ctx, l.Env)) }

func (l *lead) display(paths []string) []string {
	shown := make([]string, len(paths))
	for i, path := range paths {
		shown[i] = filepath.ToSlash(l.Env.Display(path))
	}
	return shown
}

func (l *lead) Recent() string {
	for _, entry := range slices.Backward(l.conv.Entries()) {
		for _, call := range entry.Calls {
			var args struct{ Path string }
			if (call.Name == "file_edit" || call.Name == "file_write") && json.Unmarshal([]byte(call.Args), &args) == nil {
				return args.Path
			}
		}
	}
	return ""
}

func (l *lead) TestCommand() string { return l.agent.workspace.TestCommand(l.Env) }

func (l *lead) Absolute(path string) string {
	if resolved, err := l.Env.Resolve(path); err == nil {
		return resolved
	}
	return path
}

func (l *lead) Tools(query string) []*tool.Tool { return l.agent.Explore(l.Gate, query) }
