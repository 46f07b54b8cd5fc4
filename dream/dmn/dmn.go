// Package dmn is the default mode network: what blessed mode does with nothing queued.
//
// A cycle gathers, reflects, generates candidates, prunes them, and does one or nothing. Its cost grows with events and never with time:
// each piece of news pays for three cycles, whatever they come to, and nothing that a cycle makes is news.
package dmn

import (
	"errors"
	"sync"
	"time"

	"github.com/oa/oa/dream/cycle"
	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/dream/lucid"
	"github.com/oa/oa/dream/proposal"
	"github.com/oa/oa/dream/research"
	"github.com/oa/oa/dream/shift"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/scheduler/alarm"
	jobs "github.com/oa/oa/scheduler/desk"
)

// Kind is the name of its shifts, each of which is one cycle with its task. Their Data is an Outcome.
const Kind = "dmn"

// cyclesPerWaking is how many cycles may follow the latest news.
const cyclesPerWaking = 3

var (
	enabled       = config.Bool("dmn.enabled", true, "Let blessed mode choose tasks of its own while nothing is queued.").FileOnly()
	pause         = config.Duration("dmn.pause", 30*time.Second, "How long the default mode network waits between two cycles.").FileOnly()
	quiet         = config.Duration("dmn.quiet", time.Minute, "How long after your last message or edit it starts no cycle.").FileOnly()
	dailyCycles   = config.Int("dmn.dailyCycles", 24, 1, "The most cycles in 24 hours.").FileOnly()
	cycleTime     = config.Duration("dmn.maxTime", 30*time.Minute, "How long one cycle and its task may run.").Check(positive).FileOnly()
	cycleTokens   = config.Int("dmn.maxTokens", 500_000, 1, "The most tokens in one cycle and its task.").FileOnly()
	maxBranches   = config.Int("dmn.maxBranches", 3, 0, "With this many changes waiting for your review in a project, it makes no more.").FileOnly()
	minConfidence = config.Int("dmn.minConfidence", 60, 0, "The least confidence, in percent, at which it takes up a task.").Check(percent).FileOnly()
)

// Settings lists the package's settings.
func Settings() []config.Setting {
	return []config.Setting{enabled, pause, quiet, dailyCycles, cycleTime, cycleTokens, maxBranches, minConfidence}
}

func positive(d time.Duration) error {
	if d <= 0 {
		return errors.New("must be longer than 0, since a cycle needs a bound")
	}
	return nil
}

func percent(n int) error {
	if n > 100 {
		return errors.New("must be from 0 to 100")
	}
	return nil
}

// A Blessing is blessed mode.
type Blessing interface {
	Blessed() bool
	// Items returns those that people have set in a project.
	Items(project string) ([]jobs.Item, error)
	WatchItems(changed func())
}

// A Lab runs experiments, as research.Lab does.
type Lab interface {
	Holder(project string) string
	Drive(r *shift.Run, p research.Plan) (research.Outcome, error)
}

// Config is what a Network needs.
type Config struct {
	DB        *store.DB
	Desk      desk.Desk
	Blessing  Blessing
	Shifts    *shift.Engine
	Lucid     *lucid.Service
	Proposals *proposal.Book
	Lab       Lab
	// Readable is as for a dream.
	Readable func(m desk.Maker) (func(path string) bool, error)
	// Clock is the machine's if nil.
	Clock alarm.Clock
}

// A Network chooses and does tasks while Idle runs. At other times it has no goroutine, timer or watch.
type Network struct {
	Config
	bell chan struct{}
	// watch calls stirred at most once, when something among a project's files changes before stop is called.
	watch func(root string, files []cycle.File, stirred func()) (stop func(), err error)

	mu sync.Mutex
	// project is the blessing's, and standing says what Idle waits for. Both are "" while it does not run.
	project, standing string
	stirred           time.Time
}

// New returns a network, and registers its kind with the engine.
func New(c Config) *Network {
	if c.Clock == nil {
		c.Clock = alarm.System()
	}
	n := &Network{Config: c, bell: make(chan struct{}, 1), watch: watchProject}
	c.Shifts.Register(shift.Kind{Name: Kind, Title: "Idle cycle", Work: n.work, Silent: true})
	c.Shifts.OnEnded(func(shift.Shift) { n.Ring() })
	c.Blessing.WatchItems(n.Ring)
	return n
}

// Ring has it look at its settings and for news. It never blocks, and is no news itself.
func (n *Network) Ring() {
	select {
	case n.bell <- struct{}{}:
	default:
	}
}
