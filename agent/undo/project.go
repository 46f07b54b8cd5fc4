package undo

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/store"
)

// A project is one folder's share of the journal.
type project struct {
	db     *store.DB
	limits *limits
	root   string
	// key names the project's rows, and base begins the names of its files.
	key, base string
	// users is guarded by Journal.mu, and all below it by mu.
	users int

	mu   sync.Mutex
	pack *pack
	// tree is the project as last seen. It is nil until a command needs it.
	tree   *tree
	watch  watch
	hidden []string
	// running holds the calls in progress, oldest first.
	running []*call
	// recovered is set while the database holds no call but those running.
	recovered bool
	// hugeUntil spares a project beyond the limits a walk for each command.
	hugeUntil time.Time
}

// A call is a tool call in progress. Its exported fields are stored while it runs.
type call struct {
	Scope   Scope
	Started time.Time
	// Before holds the paths that the call names, and their missing parents.
	Before map[string]state
	// Scans is set for a command in a project within the limits.
	Scans bool

	id      int64
	changed []string
	done    chan struct{}
	// lastAlive is set for a call whose daemon died.
	lastAlive time.Time
}

func newProject(j *Journal, root string) *project {
	sum := sha256.Sum256([]byte(root))
	key := hex.EncodeToString(sum[:12])
	return &project{db: j.db, limits: &j.limits, root: root, key: key, base: filepath.Join(j.dir, key)}
}

func (p *project) close() {
	p.watch.close()
	if p.pack != nil {
		p.pack.close()
	}
}

func (p *project) open(ctx context.Context) (err error) {
	if p.pack == nil {
		if p.pack, err = openPack(p.base + packSuffix); err != nil {
			return err
		}
	}
	if !p.recovered {
		err = p.recover(ctx)
		p.recovered = err == nil
	}
	return err
}

func (p *project) begin(ctx context.Context, scope Scope, access tool.Access) (*call, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := p.awaitWriters(ctx, access.Writes); err != nil {
		return nil, err
	}
	if err := p.open(ctx); err != nil {
		return nil, err
	}
	c := &call{Scope: scope, done: make(chan struct{})}
	var b batch
	if access.Command != "" || p.latestCommand() != nil {
		p.hide(scope.Hidden)
		if err := p.refresh(ctx, &b, p.latestCommand()); err != nil {
			return nil, err
		}
	}
	if c.Scans = access.Command != "" && !p.isHuge(); access.Command != "" && !c.Scans {
		b.add(c, record{Untracked: true})
	}
	var err error
	if c.Before, err = p.saveNamed(access.Writes); err == nil {
		err = p.pack.sync()
	}
	if err == nil {
		err = p.commit(&b, func(tx *sql.Tx) error { return p.insertCall(tx, c) })
	}
	if err != nil {
		p.watch.distrust()
		return nil, err
	}
	p.running = append(p.running, c)
	return c, nil
}

// awaitWriters lets calls that name the same file run one after the other.
// Otherwise both would start from the same state, and taking back one would take back both.
func (p *project) awaitWriters(ctx context.Context, paths []string) error {
	for ctx.Err() == nil {
		i := slices.IndexFunc(p.running, func(c *call) bool { return slices.ContainsFunc(paths, c.names) })
		if i < 0 {
			return nil
		}
		done := p.running[i].done
		p.mu.Unlock()
		select {
		case <-done:
		case <-ctx.Done():
		}
		p.mu.Lock()
	}
	return context.Cause(ctx)
}

func (c *call) names(path string) bool {
	_, ok := c.Before[path]
	return ok
}

func (p *project) latestCommand() *call {
	for _, c := range slices.Backward(p.running) {
		if c.Scans {
			return c
		}
	}
	return nil
}

func (p *project) saveNamed(paths []string) (map[string]state, error) {
	before := map[string]state{}
	for _, path := range paths {
		s, err := p.observe(path)
		if err != nil {
			return nil, err
		}
		before[path] = s
		for dir := filepath.Dir(path); s.Kind == absent && isMissing(dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			before[dir] = state{}
		}
	}
	return before, nil
}

func (p *project) finish(ctx context.Context, c *call) ([]string, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	err := p.conclude(ctx, c)
	p.running = slices.DeleteFunc(p.running, func(other *call) bool { return other == c })
	close(c.done)
	if err != nil {
		p.recovered = false
	} else if len(p.running) == 0 {
		// The call is safely recorded, and a collection that fails is tried after the next one.
		_ = p.collect()
	}
	slices.Sort(c.changed)
	return slices.Compact(c.changed), err
}

// conclude records what the call changed and forgets that it was running.
func (p *project) conclude(ctx context.Context, c *call) error {
	var b batch
	var err error
	if c.Scans {
		err = p.refresh(ctx, &b, c)
	} else if command := p.latestCommand(); command != nil {
		err = p.refresh(ctx, &b, command)
	}
	var named record
	for _, path := range slices.Sorted(maps.Keys(c.Before)) {
		after, failure := p.observe(path)
		if err = errors.Join(err, failure); !after.same(c.Before[path]) {
			named.Changes = append(named.Changes, c.own(change{Path: path, Before: c.Before[path], After: after}))
		}
	}
	b.add(c, named)
	if err == nil {
		err = p.commit(&b, func(tx *sql.Tx) error {
			_, err := tx.Exec(`DELETE FROM undo_calls WHERE id = ?`, c.id)
			return err
		})
	}
	if err != nil {
		p.watch.distrust()
	}
	return err
}

// A batch is what one look at the project found. The tree and the turns move
// in one transaction, so a change is neither lost nor counted twice.
type batch struct {
	tree    map[string]state
	calls   []*call
	records []record
}

func (b *batch) add(c *call, r record) {
	if len(r.Changes) > 0 || r.Untracked {
		b.calls, b.records = append(b.calls, c), append(b.records, r)
	}
}

func (p *project) commit(b *batch, also func(*sql.Tx) error) error {
	if err := p.pack.flush(); err != nil {
		return err
	}
	err := p.db.Write(store.Committed, func(tx *sql.Tx) error {
		if err := p.storeTree(tx, b.tree); err != nil {
			return err
		}
		for i, r := range b.records {
			if err := p.insertRecord(tx, b.calls[i].Scope, r); err != nil {
				return err
			}
		}
		return also(tx)
	})
	if err != nil {
		return err
	}
	if len(b.tree) > 0 {
		p.tree.apply(b.tree)
	}
	for i, r := range b.records {
		for _, ch := range r.Changes {
			if ch.isFile() && !ch.isIgnored() {
				b.calls[i].changed = append(b.calls[i].changed, ch.Path)
			}
		}
	}
	return nil
}
