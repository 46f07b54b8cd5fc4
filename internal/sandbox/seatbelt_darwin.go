package sandbox

import (
	_ "embed"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/oa/oa/internal/proc"
)

const sandboxExec = "/usr/bin/sandbox-exec"

//go:embed seatbelt.sb
var baseProfile string

// Main does nothing: Seatbelt needs no helper.
func Main() {}

func backends() []backend { return []backend{seatbelt{}} }

type seatbelt struct{}

func (seatbelt) kind() Kind     { return Seatbelt }
func (seatbelt) gaps() []string { return nil }

func (seatbelt) prepare() error {
	_, err := exec.LookPath(sandboxExec)
	return err
}

func (seatbelt) start(procs *proc.Manager, cmd *exec.Cmd, l *layout) (*Process, error) {
	cmd.Args = append([]string{sandboxExec, "-p", profile(l), cmd.Path}, cmd.Args[1:]...)
	cmd.Path, cmd.Env = sandboxExec, withTemp(cmd.Env, l.Temp)
	child, err := procs.Start(cmd)
	return &Process{Child: child}, err
}

func profile(l *layout) string {
	var p strings.Builder
	p.WriteString(baseProfile)
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`)
	add := func(rule, path string) { fmt.Fprintf(&p, rule+"\n", `"`+quote.Replace(path)+`"`) }
	if l.Offline {
		p.WriteString("(deny network*)\n")
	}
	if l.GPU {
		p.WriteString("(allow mach-lookup (global-name \"com.apple.MTLCompilerService\") (xpc-service-name \"com.apple.MTLCompilerService\"))\n")
	}
	l.sort()
	for _, r := range l.Rules {
		switch r.Access {
		case writable:
			add("(allow file-read-data file-write* (subpath %s))", r.Path)
			add("(allow network* (subpath %s))", r.Path)
		case hidden:
			add("(deny file-read-data file-write* (subpath %s))", r.Path)
			add("(deny network* (subpath %s))", r.Path)
		default:
			add("(allow file-read-data (subpath %s))", r.Path)
			add("(deny file-write* (subpath %s))", r.Path)
		}
	}
	// Rules go by path, so renaming a folder would take what is in it from under them.
	for _, r := range l.Rules {
		for dir := filepath.Dir(r.Path); l.governing(dir).Access == writable && dir != "/"; dir = filepath.Dir(dir) {
			add("(deny file-write-unlink (literal %s))", dir)
		}
	}
	if l.Socket != "" {
		add("(allow network-outbound (remote unix-socket (path-literal %s)))", l.Socket)
	}
	return p.String()
}
