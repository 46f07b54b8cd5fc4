//go:build cgo

package worker

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
)

type closer func()

func (c closer) Close() error {
	c()
	return nil
}

func TestARackFreesWhatIsNeitherInUseNorTheLatest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var r rack[closer]
		var log []string
		use := func(path string) (done func()) {
			ctx, cancel := context.WithCancel(t.Context())
			_, _ = r.use(ctx, path, func() (closer, error) {
				log = append(log, "+"+path)
				return func() { log = append(log, "-"+path) }, nil
			})
			return func() { cancel(); synctest.Wait() }
		}
		use("base")()
		listening := use("base")
		use("small")()
		use("tiny")()
		listening()
		if want := []string{"+base", "+small", "-small", "+tiny", "-base"}; !slices.Equal(log, want) {
			t.Errorf("got %q, want %q", log, want)
		}
	})
}
