//go:build unix

package proc

import (
	"crypto/rand"
	"encoding/json"
	"os"
	"path/filepath"
)

// A ledger is a folder with one file for each running child. Nothing is
// synced, since a power cut ends the processes too.
type ledger struct {
	dir, boot string
	owner     identity
}

// An identity names one process of one boot.
type identity struct {
	Pid     int    `json:"pid"`
	Started uint64 `json:"started"`
}

func identify(pid int) identity {
	p, _ := lookup(pid)
	return identity{p.pid, p.started}
}

// An entry is all that is needed to find a child's processes without its keeper.
type entry struct {
	Boot    string   `json:"boot"`
	Owner   identity `json:"owner"`
	Program identity `json:"program"`
	Mark    string   `json:"mark"`

	path string
}

const entrySuffix = ".child"

func openLedger(dir string) (ledger, error) {
	l := ledger{dir: dir, boot: bootID(), owner: identify(os.Getpid())}
	if dir == "" {
		return l, nil
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return l, err
	}
	files, err := os.ReadDir(dir)
	for _, file := range files {
		if filepath.Ext(file.Name()) != entrySuffix {
			continue
		}
		e := entry{path: filepath.Join(dir, file.Name())}
		if data, err := os.ReadFile(e.path); err == nil && json.Unmarshal(data, &e) == nil && e.Boot == l.boot {
			if alive(e.Owner.Pid, e.Owner.Started) {
				continue
			}
			e.sweep()
		}
		e.erase()
	}
	return l, err
}

func (l ledger) newEntry() *entry {
	e := &entry{Boot: l.boot, Owner: l.owner, Mark: rand.Text()}
	if l.dir != "" {
		e.path = filepath.Join(l.dir, e.Mark+entrySuffix)
	}
	return e
}

func (e *entry) variable() string { return markVariable + "=" + e.Mark }

// record writes the entry down. A failure is passed over: the ledger is only
// the second defence, and on a full disk commands must run to make room.
func (e *entry) record(pid int) {
	e.Program = identify(pid)
	if data, err := json.Marshal(e); err == nil && e.path != "" {
		_ = os.WriteFile(e.path, data, 0o600)
	}
}

func (e *entry) erase() {
	if e.path != "" {
		_ = os.Remove(e.path)
	}
}

// sweep kills the program, whatever carries its mark, and their descendants.
func (e *entry) sweep() {
	killAll(func() []process {
		return descendants(func(p process) bool {
			return identity{p.pid, p.started} == e.Program || hasMark(p.pid, e.Mark)
		})
	})
}
