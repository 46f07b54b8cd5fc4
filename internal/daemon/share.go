package daemon

import (
	"context"
	"errors"

	"github.com/oa/oa/browser/share"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/senses"
)

func (f *features) addShare() {
	f.share = new(share.Service)
	f.all = append(f.all, sharing{f.share}.Feature())
}

// sharing is the shared window with the rules that other parts of oa set for it.
type sharing struct{ *share.Service }

func (s sharing) Feature() feature.Feature {
	f := s.Service.Feature()
	run := f.Commands[0].Run
	f.Commands[0].Run = func(ctx context.Context, c *feature.Caller, args string) (string, error) {
		if verb, _ := cutWord(args); verb == "open" && c.Spoken && !senses.Approve.Get(c.Settings) {
			return "", feature.Usagef("a voice cannot sign a window in, since anyone could say it; type the command, or set %s", senses.Approve.Name())
		}
		text, err := run(ctx, c, args)
		if errors.Is(err, share.ErrUntrusted) {
			err = &api.Error{Code: api.NeedsTrust, Subject: c.Project.Root, Message: err.Error()}
		}
		return text, err
	}
	return f
}

func (d *daemon) openWindow(ctx context.Context, request api.OpenWindow) (share.Opened, error) {
	c, err := d.caller(request.Place)
	if err != nil {
		return share.Opened{}, err
	}
	return d.share.Open(ctx, c, request.Request)
}

func (d *daemon) window(ctx context.Context, place api.Place) (*share.Window, error) {
	c, err := d.caller(place)
	if err != nil {
		return nil, err
	}
	return d.share.Window(ctx, c.Project.Root), nil
}

func (d *daemon) closeWindow(_ context.Context, place api.Place) (closed api.ClosedWindow, err error) {
	c, err := d.caller(place)
	if err == nil {
		closed.Closed, err = d.share.Close(c.Project.Root)
	}
	return closed, err
}
