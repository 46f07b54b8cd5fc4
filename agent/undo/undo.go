// Package undo takes back what a turn changed on disk, and puts it back again.
//
// The state of a file is stored before a call can change it. Undo and Redo
// never overwrite a file that someone else has changed since, never write
// through a symbolic link, never destroy content of which they hold no copy,
// and leave .git alone. One that is interrupted can be run again.
package undo

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/store"
)

type limits struct {
	// fileBytes bounds one saved file.
	fileBytes int64
	// Commands run untracked in a project beyond any of these three.
	treeFiles int
	treeBytes int64
	walkTime  time.Duration
	// turns and historyBytes bound what is kept of one project.
	turns        int
	historyBytes int64
	// slackBytes is how far a pack grows before garbage is looked for.
	slackBytes int64
	// unused is how long a project's history outlives its last use.
	unused time.Duration
}

// A Journal holds the turns of every project. It is safe for concurrent use.
type Journal struct {
	db     *store.DB
	dir    string
	limits limits

	mu       sync.Mutex
	projects map[string]*project
	swept    bool
}

// New returns a journal that keeps contents in the private folder dir. The
// database has been opened with Tables. Nothing is read before the first use.
func New(db *store.DB, dir string) *Journal {
	return &Journal{db: db, dir: dir, projects: map[string]*project{}, limits: limits{
		fileBytes: 16 << 20, treeFiles: 100_000, treeBytes: 1 << 30, walkTime: 10 * time.Second,
		turns: 100, historyBytes: 512 << 20, slackBytes: 64 << 20, unused: 30 * 24 * time.Hour,
	}}
}

// A Scope says where a call runs and for which turn.
type Scope struct {
	// Project is absolute, with symbolic links resolved.
	Project string
	// Hidden lists absolute paths that a scan must not read.
	Hidden []string
	// Turn is unique among all conversations. Calls with the same Turn are taken back together.
	Turn string
	// Label tells the owner which turn it was, such as the start of the request.
	Label string
	// Apart is set for work that the owner did not watch. Undo reaches it only through Of.
	Apart bool
}

// ErrNotRun marks an error of Track after which run was not called.
var ErrNotRun = errors.New("the call did not run")

// Track calls run and records what it changed: the paths in access.Writes, and
// for a command the whole project. It returns the changed files' absolute paths.
// An error that is not ErrNotRun means that run was called and its changes are
// not recorded yet; the next use of the project tries again.
func (j *Journal) Track(ctx context.Context, scope Scope, access tool.Access, run func()) (changed []string, err error) {
	if len(access.Writes) == 0 && access.Command == "" {
		run()
		return nil, nil
	}
	p := j.acquire(scope.Project)
	defer j.letGo(p)
	c, err := p.begin(ctx, scope, access)
	if err != nil {
		return nil, fmt.Errorf("%w, because the files could not be saved for /undo: %w", ErrNotRun, j.explain(err))
	}
	stop := p.heartbeat()
	defer func() {
		// A call that was stopped has still changed things.
		changed, err = p.finish(context.WithoutCancel(ctx), c)
		if stop(); err != nil {
			err = fmt.Errorf("the call ran, but its changes could not be recorded for /undo: %w", j.explain(err))
		}
	}()
	run()
	return nil, nil
}

// An Option changes which turn Undo and Redo take, or how they treat conflicts.
type Option string

// Rest leaves alone the files that someone else has changed, and goes on with
// the others. It is what `/undo rest` and `/redo rest` ask for.
const Rest Option = "rest"

const ofPrefix = "of "

// Of takes only the turns whose names begin with prefix, if any of them is apart.
func Of(prefix string) Option { return Option(ofPrefix + prefix) }

// Undo takes back the project's latest turn that changed something. When
// someone else has changed one of its files, it changes nothing and returns a
// *ConflictError. With nothing to undo, the report says so.
func (j *Journal) Undo(ctx context.Context, project string, options ...Option) (Report, error) {
	return j.move(ctx, project, backward, options)
}

// Redo puts back the turn that was taken back last, under the rules of Undo.
func (j *Journal) Redo(ctx context.Context, project string, options ...Option) (Report, error) {
	return j.move(ctx, project, forward, options)
}

// Release frees the caches, files and watches of every project that is not in use.
func (j *Journal) Release() {
	j.mu.Lock()
	defer j.mu.Unlock()
	for root, p := range j.projects {
		if p.users == 0 {
			p.close()
			delete(j.projects, root)
		}
	}
	j.swept = false
}

func (j *Journal) acquire(root string) *project {
	j.mu.Lock()
	defer j.mu.Unlock()
	p := j.projects[root]
	if p == nil {
		p = newProject(j, root)
		j.projects[root] = p
	}
	if p.users++; !j.swept {
		j.swept = true
		j.sweep()
	}
	return p
}

func (j *Journal) letGo(p *project) {
	j.mu.Lock()
	defer j.mu.Unlock()
	p.users--
}

func (j *Journal) explain(err error) error {
	if _, ok := errors.AsType[packError](err); ok {
		return fmt.Errorf("%w; check that the disk has room and that %s can be written", err, j.dir)
	}
	return err
}
