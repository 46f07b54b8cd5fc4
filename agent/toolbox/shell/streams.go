package shell

import (
	"context"
	"io"
	"strconv"

	"github.com/oa/oa/agent/tool"
)

// Streams are what oa itself can give a shell call, and a model cannot.
type Streams struct {
	Stdin io.Reader
	// Stdout is given all of that stream, which the result has too.
	Stdout io.Writer
	// Environ holds further variables.
	Environ []string
	// GPU opens the machine's GPU to the command.
	GPU bool
	// Nice lowers its share of the processor.
	Nice bool
}

const niceness = 10

type streamsKey struct{}

// WithStreams returns the context for one shell call.
func WithStreams(ctx context.Context, s Streams) context.Context {
	return context.WithValue(ctx, streamsKey{}, s)
}

func (j *job) takeStreams(ctx context.Context, env *tool.Env) {
	s, _ := ctx.Value(streamsKey{}).(Streams)
	j.stdin, j.stdout, j.further, j.nice = s.Stdin, s.Stdout, s.Environ, s.Nice
	if s.Nice {
		if nice := lookPath(trustedPath(env), "nice"); nice != "" {
			j.argv = append([]string{nice, "-n", strconv.Itoa(niceness)}, j.argv...)
		}
	}
	if j.policy != nil {
		j.policy.GPU = s.GPU
	}
}
