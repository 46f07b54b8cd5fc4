package desktoptest

import (
	"errors"
	"testing"
)

// New starts a desktop for the length of the test. It skips the test unless the desktop's
// own programs and the named ones are installed.
func New(t testing.TB, o Options, programs ...string) *Desktop {
	t.Helper()
	Check(t, Missing(programs...))
	d, err := Start(o)
	Check(t, err)
	t.Cleanup(d.Close)
	return d
}

// MustRun is Run for a test.
func (d *Desktop) MustRun(t testing.TB, name string, args ...string) *Program {
	t.Helper()
	p, err := d.Run(name, args...)
	Check(t, err)
	return p
}

// MustOutput is Output for a test.
func (d *Desktop) MustOutput(t testing.TB, name string, args ...string) string {
	t.Helper()
	out, err := d.Output(name, args...)
	Check(t, err)
	return out
}

// MustAwait is Await for a test.
func (p *Program) MustAwait(t testing.TB, prefix string) string {
	t.Helper()
	rest, err := p.Await(t.Context(), prefix)
	Check(t, err)
	return rest
}

// Check skips the test for ErrMissing, and fails it for any other error.
func Check(t testing.TB, err error) {
	t.Helper()
	if errors.Is(err, ErrMissing) {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
}
