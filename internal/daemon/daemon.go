package daemon

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/proc"
	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/internal/version"
)

// Options say how a daemon runs.
type Options struct {
	Home   config.Home
	Getenv func(string) string
	// Foreground keeps it running when idle, unless the owner has set linger.
	Foreground bool
	// Ready is called once the socket answers.
	Ready func()
	// HandOver, when set, starts a newer oa's daemon. It is called last, if no client is there to do that.
	HandOver func(program string) error
}

type daemon struct {
	features
	home    config.Home
	build   version.Build
	started time.Time
	schema  *config.Schema
	loader  *config.Loader
	owner   ownerSettings
	redact  func(string) string

	history  *history.Store
	agent    *agent.Agent
	parts    []namedParts
	commands []command
	tokens   *tokens
	life     *life
	// Strangers have a list of their own, so that they push none of the owner's conversations out.
	recent, recentSealed recentSessions
	gates                openGates
	kept                 keptBySession
	presence             presence
	following            following
	dashboards           dashboards
	// listeners counts the bridges that pass approvals on to the owner's phone.
	listeners atomic.Int32
	// followers are told of each Host.Changed.
	followersMu sync.Mutex
	followers   []func()
	// successor is the program to start when this daemon has drained.
	successor atomic.Pointer[string]
}

// Run serves until ctx ends, a client asks for it, or the daemon has lingered out.
func Run(ctx context.Context, options Options) error {
	d := &daemon{features: newFeatures(), home: options.Home, build: version.Current(), started: time.Now(), schema: Schema()}
	d.loader = config.NewLoader(d.schema, d.home)
	if err := d.openSettings(options.Getenv); err != nil {
		return err
	}
	unlock, err := lockHome(ctx, d.home)
	if err != nil {
		return err
	}
	defer func() {
		unlock()
		if program := d.successor.Load(); program != nil && d.life.isOver() && options.HandOver != nil {
			logError(options.HandOver(*program))
		}
	}()

	signalled := ctx
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	d.life = newLife(d.busy, d.rest, stop, options.Foreground)
	d.life.alwaysOn = d.alwaysOn
	d.followLinger()

	closeState, err := d.open(d.settings())
	defer closeState()
	if err != nil {
		return err
	}
	server, err := d.listen()
	if err != nil {
		return err
	}
	record := d.newRecorder()
	d.addUpkeep(record)
	log.Printf("oa %s is serving %s as process %d.", d.build.Version, d.home.Dir, os.Getpid())
	stopServices := d.startServices(ctx)
	server.stopWork = func() {
		stopServices()
		d.agent.Close()
	}
	options.Ready()
	err = server.serve(ctx)
	switch {
	case err != nil:
		record.stop("its socket failed: " + err.Error())
	case signalled.Err() != nil:
		record.stop("the system or its terminal ended it (" + context.Cause(signalled).Error() + ")")
	default:
		record.stop(d.life.reason())
	}
	return err
}

// open ends what the last daemon left behind, and starts the store, the features and the agent.
// The function that it returns undoes as much as was done.
func (d *daemon) open(settings *config.Values) (func(), error) {
	var closers []func()
	closeAll := func() {
		for _, closer := range slices.Backward(closers) {
			closer()
		}
	}
	children, err := proc.Open(filepath.Join(d.home.Dir, "children"))
	if err != nil {
		return closeAll, homeError(d.home, err)
	}
	closers = append(closers, children.Close)

	tables := []store.Tables{history.Tables}
	for _, f := range d.all {
		tables = append(tables, f.Tables...)
	}
	db, err := store.Open(StorePath(d.home), tables...)
	if err != nil {
		return closeAll, err
	}
	closers = append(closers, func() { logError(db.Close()) })
	if d.history, err = history.Open(db); err != nil {
		return closeAll, err
	}

	host := feature.Host{Home: d.home, Socket: api.SocketPath(d.home), Settings: settings, DB: db, Children: children, Changed: d.changed, Stirred: d.life.stirred, Ask: d.ask, CallerOf: callerOf, Act: d.act}
	var tools []tool.Tool
	d.redact, d.retention.d = Redactor(d.home), d
	d.commands, d.voice.Desk, d.telegram.Desk = d.allCommands(), voiceDesk{d}, chatDesk{d}
	d.scheduler.Desk, d.dreams.Desk = jobDesk{d}, dreamDesk{d}
	d.dreams.Detect, d.dreams.Readable = d.testCommand, d.dreamReadable
	d.team.Run = d.delegate
	for _, f := range d.all {
		parts, err := f.Start(host)
		if err != nil {
			return closeAll, fmt.Errorf("start %s: %w", f.Name, homeError(d.home, err))
		}
		if parts.Close != nil {
			closers = append(closers, parts.Close)
		}
		d.parts, tools = append(d.parts, named(f.Name, parts)), append(tools, parts.Tools...)
	}
	d.agent = agent.New(d.history, d.toolbox, d.toolbox, tools...)
	d.connectCharacter()
	d.connectDesktop()
	return closeAll, nil
}

// StorePath returns the state file of a home.
func StorePath(home config.Home) string { return filepath.Join(home.Dir, "state.db") }

func homeError(home config.Home, err error) error {
	if _, ok := errors.AsType[*os.PathError](err); !ok {
		return err
	}
	return fmt.Errorf("%w; check that %s can be written and that its disk has free space, or set OA_HOME to another folder", err, home.Dir)
}

func logError(err error) {
	if err != nil {
		log.Print(err)
	}
}

// rest gives back the memory that the last work needed.
func (d *daemon) rest() {
	for _, p := range d.parts {
		if p.Rest != nil {
			p.Rest()
		}
	}
	debug.FreeOSMemory()
	proc.ShedProgram()
}
