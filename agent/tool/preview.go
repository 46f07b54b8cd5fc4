package tool

import (
	"context"
	"errors"
)

// Preview works out what Run would do, and changes nothing. Its Output and Diff are for the person who is asked
// to approve the call, and its error is the one that Run would return. A tool without Spec.Previews gives the zero Result.
func (c *Call) Preview(ctx context.Context) (Result, error) {
	if !c.Previews {
		return Result{}, nil
	}
	env := *c.env
	env.DryRun = true
	return c.run(ctx, &env)
}

// A Lesson is an error that shows the model something, which its tool wants to count as known from then on.
type Lesson struct {
	Err   error
	Learn func()
}

func (l Lesson) Error() string { return l.Err.Error() }

// Teach returns err, for a caller that passes it on to the model.
func Teach(err error) error {
	if lesson, ok := errors.AsType[Lesson](err); ok {
		lesson.Learn()
	}
	return err
}
