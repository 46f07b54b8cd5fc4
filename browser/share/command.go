package share

import (
	"context"
	"fmt"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/internal/display"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/proc"
	"github.com/oa/oa/internal/secrets"
)

// The variables that a project's commands are given.
const (
	identityVariable = "OA_IDENTITY"
	stateVariable    = "OA_STATE_FILE"
	urlVariable      = "OA_START_URL"
)

const (
	keptOutput  = 64 << 10
	quotedLines = 12
	quotedWidth = 300
)

// A command is a line of shell that the owner wrote or approved. It runs as they would run it, outside the sandbox.
type command struct {
	line, dir, stdin string
	environ          []string
	timeout          time.Duration
}

func (s signIn) command(c *feature.Caller, line, stateFile string) command {
	start := ""
	if s.start != nil {
		start = s.start.String()
	}
	given := []string{identityVariable + "=" + s.Name, stateVariable + "=" + stateFile, urlVariable + "=" + start}
	return command{line: line, dir: c.Project.Root, environ: slices.Concat(c.Environ, given), timeout: commandTimeout.Get(c.Settings)}
}

type outcome struct {
	stdout, stderr string
	// err reads on from "the command".
	err error
}

func (o outcome) output() string { return o.stdout + "\n" + o.stderr }

func (c command) run(ctx context.Context, children *proc.Manager) outcome {
	cmd := exec.Command("/bin/sh", "-c", c.line)
	if runtime.GOOS == "windows" {
		cmd = exec.Command("powershell", "-NoProfile", "-NonInteractive", "-Command", c.line)
	}
	stdout, stderr := &proc.Tail{Size: keptOutput}, &proc.Tail{Size: keptOutput}
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = c.dir, c.environ, strings.NewReader(c.stdin), stdout, stderr
	child, err := children.Start(cmd)
	if err != nil {
		return outcome{err: fmt.Errorf("did not start: %w", err)}
	}
	select {
	case <-child.Done():
		if err = child.Wait(); err != nil {
			err = fmt.Errorf("failed (%w)", err)
		}
	case <-time.After(c.timeout):
		err = fmt.Errorf("was stopped after %s (%s sets the limit)", c.timeout, commandTimeout.Name())
	case <-ctx.Done():
		err = fmt.Errorf("was stopped (%w)", ctx.Err())
	}
	child.Stop(time.Second)
	return outcome{stdout.String(), stderr.String(), err}
}

// quote returns the end of a failed command's output, to follow a sentence. A command that dies half way may have printed
// a cookie or a link that oa never saw, so whatever has the shape of one goes along with the known values.
func quote(output string, c *feature.Caller, known ...string) string {
	owners, _ := secrets.NewStore(c.Home).Known(c.Environ) // The shapes below still hold if the keys cannot be read.
	output = secrets.NewRedactor(slices.Concat(known, owners)...).Redact(display.Clean(output))
	for _, shape := range []string{
		`(?i)((?:cookie|authorization)["']?\s*[:=]\s*)\S.*`,
		`(?i)(\bvalue["']?\s*[:=]\s*)\S.*`,
		`(\w://)[^\s/@]+@`,
		`(\w://[^\s/?#]*[/?#])\S+`,
		`(\b[\w.-]+=)[^\s;&]{8,}`,
	} {
		output = regexp.MustCompile(shape).ReplaceAllString(output, "${1}"+secrets.Placeholder)
	}
	output = regexp.MustCompile(`[\w+%=-]{20,}`).ReplaceAllStringFunc(output, func(word string) string {
		if strings.ContainsAny(word, "0123456789") {
			return secrets.Placeholder
		}
		return word
	})
	var lines []string
	for line := range strings.Lines(output) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, fmt.Sprintf("\n  %.*s", quotedWidth, line))
		}
	}
	if len(lines) == 0 {
		return ""
	}
	return " It said:" + strings.Join(lines[max(0, len(lines)-quotedLines):], "")
}
