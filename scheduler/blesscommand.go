package scheduler

import (
	"context"
	"strings"

	"github.com/oa/oa/internal/feature"
)

func (s *Service) blessCommands() []feature.Command {
	full := feature.Command{
		Name: "full-send-bless", Usage: "[status | stop] [--allow RULE]",
		Doc: "Keep the model ready, and work through due reminders and attention items.", Run: s.bless,
	}
	return []feature.Command{full, alias(full, "bless")}
}

func (s *Service) bless(ctx context.Context, _ *feature.Caller, args string) (string, error) {
	l, err := readLine(args, map[string]arity{"allow": oneWord})
	if err != nil {
		return "", err
	}
	switch strings.ToLower(l.text) {
	case "", "start", "on":
		by, err := s.Desk.MakerOf(ctx, l.options["allow"])
		if err != nil {
			return "", err
		}
		return s.blessing.Start(by)
	case "stop", "off":
		if wasOn, err := s.Unbless(); err != nil || !wasOn {
			return "Blessed mode is not on.", err
		}
		return "Blessed mode is off.", nil
	case "status":
		return s.blessing.Status()
	}
	return "", feature.Usagef("this command takes status or stop, or nothing to start it, not %q; `/remind flag TEXT` gives it work", l.text)
}

// Unbless ends blessed mode, also for /stop, and reports whether it was on.
func (s *Service) Unbless() (wasOn bool, err error) { return s.blessing.Stop() }
