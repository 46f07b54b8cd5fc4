package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/browser/specimen"
)

// A cost is what a step took. Its bytes are those of the replies, and for the peer, of either way to its references.
type cost struct {
	replies, snapshots, searches int
	took                         time.Duration
}

type browserDriver interface {
	do(ctx context.Context, step specimen.Step) (specimen.Reply, cost)
	// rest goes to a page that does nothing, so as to take no time from the other driver.
	rest(ctx context.Context, url string) error
}

// A stepID is a step's place in its case.
type stepID struct {
	page   string
	number int
	action specimen.Action
}

// A contender is a driver with a site of its own, and its results.
type contender struct {
	name   string
	driver browserDriver
	site   *specimen.Server
	costs  map[stepID][]cost
	// failed and scripted hold the steps that were so in any pass.
	failed, scripted map[stepID]bool
}

func newContender(name string, driver browserDriver) (*contender, error) {
	site, err := specimen.Start()
	return &contender{name, driver, site, map[stepID][]cost{}, map[stepID]bool{}, map[stepID]bool{}}, err
}

func (b *bench) browser(ctx context.Context) error {
	cases := slices.DeleteFunc(specimen.Cases(), func(c specimen.Case) bool { return !b.selected(c.Name) })
	if len(cases) == 0 || b.passes < 1 {
		return errors.New("--only and --passes leave no page to visit")
	}
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		return errors.New("install chromium, which both drivers are to use")
	}
	own, err := b.startBrowsing(ctx, chromium)
	if err != nil {
		return err
	}
	defer own.shutdown()
	ours, err := newContender("oa", own)
	if err != nil {
		return err
	}
	defer ours.site.Close()
	if b.noPeer {
		return b.race(ctx, cases, ours)
	}
	peer, err := b.startPlaywright(ctx, chromium)
	if err != nil {
		return err
	}
	defer peer.session.Close()
	theirs, err := newContender(playwrightName, peer)
	if err != nil {
		return err
	}
	defer theirs.site.Close()
	if err := b.race(ctx, cases, ours, theirs); err != nil {
		return err
	}
	return b.compare(ours, theirs)
}

// race has the contenders take each page in turn, and take turns to go first.
func (b *bench) race(ctx context.Context, cases []specimen.Case, contenders ...*contender) error {
	for _, c := range contenders {
		if err := c.rest(ctx); err != nil {
			return err
		}
	}
	order := slices.Clone(contenders)
	for pass := range b.passes {
		progress("pass %d of %d over %d pages", pass+1, b.passes, len(cases))
		for _, page := range cases {
			slices.Reverse(order)
			for _, c := range order {
				if err := c.visit(ctx, page); err != nil {
					return err
				}
			}
		}
	}
	for i, c := range contenders {
		right, target := len(c.costs)-len(c.failed), ""
		if i == 0 {
			target = "all"
		}
		b.report.check(c.name+": steps right in every pass", outOf(right, len(c.costs)), target, i > 0 || len(c.failed) == 0)
		b.report.note("  of those, native pickers set by script", fmt.Sprint(len(c.scripted)))
	}
	return nil
}

func (c *contender) visit(ctx context.Context, page specimen.Case) error {
	for number, step := range c.site.Begin(page) {
		// With the peer it is the model that refuses, so there is nothing to compare.
		if step.Refused || ctx.Err() != nil {
			continue
		}
		id := stepID{page.Name, number, step.Action}
		reply, spent := c.driver.do(ctx, step)
		c.costs[id] = append(c.costs[id], spent)
		if verdict := c.site.Judge(step, reply); verdict.Fault != nil {
			c.failed[id] = true
			fmt.Printf("%s fails %s, %v: %s\n  %.300q\n", c.name, page.Name, step, strings.ReplaceAll(verdict.Fault.Error(), "\n", "; "), reply.Output)
		} else if verdict.Scripted {
			c.scripted[id] = true
		}
	}
	return c.rest(ctx)
}

func (c *contender) rest(ctx context.Context) error {
	if err := cmp.Or(ctx.Err(), c.driver.rest(ctx, c.site.URL+"/section/weather")); err != nil {
		return fmt.Errorf("%s: %w", c.name, err)
	}
	return nil
}

// total adds up the steps, each at its median over the passes, and returns the median step's time too.
func (c *contender) total(steps []stepID) (sum cost, typical time.Duration) {
	var times []time.Duration
	for _, id := range steps {
		passes := slices.SortedFunc(slices.Values(c.costs[id]), func(a, b cost) int { return cmp.Compare(a.took, b.took) })
		middle := passes[(len(passes)-1)/2]
		sum = cost{sum.replies + middle.replies, sum.snapshots + middle.snapshots, sum.searches + middle.searches, sum.took + middle.took}
		times = append(times, middle.took)
	}
	return sum, median(times)
}

// compare takes the steps that both did right.
func (b *bench) compare(ours, theirs *contender) error {
	var all []stepID
	kinds := map[specimen.Action][]stepID{}
	for id := range ours.costs {
		if !ours.failed[id] && !theirs.failed[id] {
			all, kinds[id.action] = append(all, id), append(kinds[id.action], id)
		}
	}
	if len(all) == 0 {
		return errors.New("no step was done right by both")
	}
	for _, kind := range slices.Sorted(maps.Keys(kinds)) {
		own, ownTime := ours.total(kinds[kind])
		peer, peerTime := theirs.total(kinds[kind])
		name := fmt.Sprintf("%s × %d: ", kind, len(kinds[kind]))
		b.report.note(name+"bytes", fmt.Sprintf("%d against %d", own.replies, peer.replies+peer.snapshots))
		b.checkTime(name+"median time", ownTime, peerTime)
	}
	own, ownTime := ours.total(all)
	peer, peerTime := theirs.total(all)
	share := func(bytes int) string {
		return fmt.Sprintf("%d against %d (%.0f%%)", own.replies, bytes, 100*float64(own.replies)/float64(bytes))
	}
	b.report.note("steps that both did right", fmt.Sprint(len(all)))
	b.report.check("bytes, the peer reading the snapshots that it needs", share(peer.replies+peer.snapshots), "≤ 50%", 2*own.replies <= peer.replies+peer.snapshots)
	b.report.note("  the same, on the median page", fmt.Sprintf("%.0f%%", 100*medianShare(ours, theirs, all)))
	b.report.note("bytes, the peer making the best search for each target", share(peer.replies+peer.searches))
	b.report.note("bytes, the peer's replies alone, with no references", share(peer.replies))
	b.checkTime("median time of a step", ownTime, peerTime)
	b.checkTime("mean time of a step", own.took/time.Duration(len(all)), peer.took/time.Duration(len(all)))
	return nil
}

// medianShare keeps the one very large page from deciding the comparison of bytes.
func medianShare(ours, theirs *contender, steps []stepID) float64 {
	pages := map[string][]stepID{}
	for _, id := range steps {
		pages[id.page] = append(pages[id.page], id)
	}
	var shares []float64
	for _, page := range pages {
		own, _ := ours.total(page)
		peer, _ := theirs.total(page)
		shares = append(shares, float64(own.replies)/float64(peer.replies+peer.snapshots))
	}
	slices.Sort(shares)
	return shares[len(shares)/2]
}

func (b *bench) checkTime(figure string, own, peer time.Duration) {
	b.report.check(figure, fmt.Sprint(own.Milliseconds(), " ms"), fmt.Sprint("≤ ", peer.Milliseconds(), " ms"), own <= peer)
}
