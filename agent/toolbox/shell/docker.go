package shell

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/agent/tool"
)

const (
	dockerAnswerTimeout = 10 * time.Second
	// dockerIsolation shares nothing with the host, not even a folder.
	dockerIsolation = "--network none --cap-drop ALL --security-opt no-new-privileges --read-only --user 65534:65534 " +
		"--memory 1g --pids-limit 256 --tmpfs /tmp:exec,mode=1777 --workdir /tmp --env PYTHONUNBUFFERED=1"
)

// A docker is a container engine that answers.
type docker struct {
	toolbox *Toolbox
	program string
	environ []string
}

func (b *Toolbox) findDocker(ctx context.Context, env *tool.Env) *docker {
	d := &docker{b, lookPath(trustedPath(env), "docker"), loginEnviron(env)}
	if d.program == "" {
		return nil
	}
	if run, err := d.call(ctx, dockerAnswerTimeout, nil, "info", "--format", "{{.ServerVersion}}"); err != nil || run.failed() {
		return nil
	}
	return d
}

func (d *docker) call(ctx context.Context, timeout time.Duration, stdin io.Reader, args ...string) (Run, error) {
	return d.toolbox.run(ctx, job{
		argv: append([]string{d.program}, args...), dir: string(d.toolbox.scratch), environ: d.environ, stdin: stdin,
	}, timeout)
}

// pull fetches a missing image first, so that this neither uses up the snippet's time nor shows in its output.
func (d *docker) pull(ctx context.Context, image string) error {
	if run, err := d.call(ctx, dockerAnswerTimeout, nil, "image", "inspect", image); err != nil || !run.failed() {
		return err
	}
	run, err := d.call(ctx, maxTimeout, nil, "pull", "--quiet", image)
	if err == nil && run.failed() {
		err = fmt.Errorf("fetch the image: %s; run `docker pull %s`", withNotes(run.Output, run.ending()), image)
	}
	return err
}

func (d *docker) run(ctx context.Context, s snippet, timeout time.Duration) (Run, error) {
	if err := d.pull(ctx, s.image); err != nil {
		return Run{}, err
	}
	name := "oa-code-" + strings.ToLower(rand.Text())
	// The container has its own limit too, for the case that oa is killed meanwhile.
	script := fmt.Sprintf("cat > %s && timeout -s KILL %d %s; exit $?", s.file, int(timeout.Seconds())+2,
		quoteWords(slices.Concat(s.programs[:1], s.flags, []string{s.file})...))
	run, err := d.call(ctx, timeout, strings.NewReader(s.source), slices.Concat(
		[]string{"run", "--rm", "--interactive", "--name", name}, strings.Fields(dockerIsolation), []string{s.image, "sh", "-c", script})...)
	if run.stopped() {
		// Ending the client does not end its container.
		_, _ = d.call(context.WithoutCancel(ctx), dockerAnswerTimeout, nil, "rm", "--force", name)
	}
	run.Sandboxed = true
	return run, err
}
