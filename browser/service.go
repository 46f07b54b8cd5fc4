// Package browser is Chrome as a feature: the browser_action tool, and pages that need their scripts for web_fetch.
//
// Chrome starts on first use and stops when idle. Each conversation has a context of its own, whose sign-ins outlast
// any stop or crash, and whose traffic passes a guard. What happens inside a context is package page's.
package browser

import (
	"context"
	"fmt"
	"sync"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/browser/chrome"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/netenv"
	"github.com/oa/oa/internal/retain"
)

const featureName = "browser"

// A Service is the browser as a feature. Its zero value is ready for Feature.
type Service struct {
	// Shared may be nil.
	Shared SharedWindow
	// Network is the system's unless a test gives its own.
	Network netenv.Network

	host    feature.Host
	fleet   fleet
	visits  visits
	renders chan struct{}
	// admitting is held to count the contexts and add one.
	admitting sync.Mutex
}

// Feature describes the browser.
func (s *Service) Feature() feature.Feature {
	return feature.Feature{
		Name:     featureName,
		Settings: []config.Setting{headless, program, profile, idleTime, actionTimeout, loadTimeout, maxContexts, keepSignIns},
		Check:    check, Setup: setUp, Start: s.start,
	}
}

func (s *Service) start(host feature.Host) (feature.Parts, error) {
	s.host, s.renders = host, make(chan struct{}, maxRenders)
	s.fleet = fleet{changed: host.Changed, all: map[string]*instance{}}
	s.visits.all = map[visitKey]*visit{}
	sweep(scratchIn(host.Home))
	pruneSignIns(host.Home, keepSignIns.Get(host.Settings))
	return feature.Parts{Tools: []tool.Tool{s.tool()}, Status: s.status, Busy: s.busy, Prune: s.prune, Close: s.close}, nil
}

func (s *Service) busy() bool { return len(s.fleet.running()) > 0 }

// prune waits for a round with no browser, since the file of a sign-in that is in use may look old.
func (s *Service) prune(_ context.Context, r retain.Round) (string, error) {
	if !s.busy() {
		pruneSignIns(s.host.Home, keepSignIns.Get(r.Settings))
	}
	return "", nil
}

func (s *Service) acquire(ctx context.Context, c *feature.Caller, visible bool, ownProfile string) (*chrome.Browser, func(), error) {
	o, err := launchOptions(ctx, c, visible, ownProfile)
	if err != nil {
		return nil, nil, err
	}
	o.Children = s.host.Children
	return s.fleet.acquire(ctx, o)
}

func (s *Service) status() feature.Status {
	running := s.fleet.running()
	if len(running) == 0 {
		return feature.Status{Healthy: true, State: "stopped"}
	}
	return feature.Status{Healthy: true, State: "running", Detail: fmt.Sprintf("%s, process %d", running[0].Product, running[0].Pid())}
}

// close saves the sign-ins of every visit that no call is in. Those of the others are a second old at most.
func (s *Service) close() {
	var closing sync.WaitGroup
	for _, v := range s.visits.list() {
		select {
		case v.turn <- struct{}{}:
			closing.Go(func() {
				defer func() { <-v.turn }()
				s.visits.drop(v)
			})
		default:
		}
	}
	closing.Wait()
	s.fleet.close()
}
