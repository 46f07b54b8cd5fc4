package jargon

import (
	"context"
	"sync"

	"github.com/oa/oa/senses/wire"
)

// Names keeps up with a project and a vocabulary. It is safe for concurrent use.
type Names struct {
	most limits

	mu    sync.Mutex
	known known
	// wanted is the latest Jargon, until the reading of it starts.
	wanted *wire.Jargon
	// idle is closed when no reading is left to do, and nil after that.
	idle chan struct{}
}

// known is the names at one moment.
type known struct {
	project    *project
	vocabulary *table
	// recent numbers the recent files from 1, the newest highest.
	recent map[string]int
}

func (k known) tables() [2]*table { return [...]*table{k.vocabulary, k.project.table} }

func (k known) isEmpty() bool { return len(k.vocabulary.names)+len(k.project.table.names) == 0 }

func unread(root string) *project { return &project{root: root, table: new(table)} }

// New returns Names that knows none.
func New() *Names {
	return &Names{most: usualLimits(), known: known{project: unread(""), vocabulary: new(table)}}
}

// Expect takes up the vocabulary at once, and the project in the background. Until that is read, the names that
// were last found in it count. A vocabulary that cannot be read is taken as empty; Entries tells why.
func (n *Names) Expect(j wire.Jargon) {
	var terms []name
	if j.Vocabulary != "" {
		entries, _ := Entries(j.Vocabulary)
		for i, e := range entries {
			terms = append(terms, name{text: e.Meant, form: term, count: int32(i)})
			for _, heard := range e.Heard {
				terms = append(terms, name{text: e.Meant, said: heard, form: correction, count: int32(i)})
			}
		}
	}
	vocabulary := newTable(terms, n.now().vocabulary)
	n.mu.Lock()
	defer n.mu.Unlock()
	n.known.vocabulary, n.known.recent, n.wanted = vocabulary, recentPaths(j), &j
	if n.known.project.root != j.Project {
		n.known.project = unread(j.Project)
	}
	if n.idle == nil {
		n.idle = make(chan struct{})
		go n.keepUp()
	}
}

func (n *Names) keepUp() {
	n.mu.Lock()
	defer n.mu.Unlock()
	for n.wanted != nil {
		j, old := *n.wanted, n.known.project
		n.wanted = nil
		n.mu.Unlock()
		read := readProject(j, old, n.most)
		n.mu.Lock()
		if n.known.project.root == read.root {
			n.known.project = read
		}
	}
	close(n.idle)
	n.idle = nil
}

// Wait returns when the project has been read, or ctx ends.
func (n *Names) Wait(ctx context.Context) error {
	n.mu.Lock()
	idle := n.idle
	n.mu.Unlock()
	if idle != nil {
		select {
		case <-idle:
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

func (n *Names) now() known {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.known
}
