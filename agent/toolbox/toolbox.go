// Package toolbox gathers the coding tools (files, search and commands) with the
// sandbox that confines them and the journal that undoes them.
package toolbox

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/agent/toolbox/files"
	"github.com/oa/oa/agent/toolbox/place"
	"github.com/oa/oa/agent/toolbox/search"
	"github.com/oa/oa/agent/toolbox/shell"
	"github.com/oa/oa/agent/undo"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/sandbox"
	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/internal/walk"
)

// A Box holds the coding tools' state for every conversation. Its methods work once its feature has started.
type Box struct {
	// Documents is set before that, for file_read.
	Documents files.Documents

	files   *files.Files
	shell   *shell.Toolbox
	sandbox *sandbox.Sandbox
	journal *undo.Journal
	// settings are the owner's, whose sandbox may have yet to be taken up.
	settings atomic.Pointer[config.Values]
}

// Feature returns the box's place in oa.
func (b *Box) Feature() feature.Feature {
	return feature.Feature{
		Name: "sandbox", Settings: []config.Setting{sandboxKind}, Tables: []store.Tables{undo.Tables},
		Commands: b.commands(), Check: checkSandbox, Setup: setupSandbox, Start: b.start,
	}
}

func (b *Box) start(host feature.Host) (_ feature.Parts, err error) {
	b.settings.Store(host.Settings)
	b.sandbox, err = sandbox.New(host.Children, sandbox.Options{Prefer: sandboxKind.Get(host.Settings), Socket: host.Socket, Protected: []string{host.Home.Cache}})
	if err != nil {
		return feature.Parts{}, err
	}
	if b.shell, err = shell.New(host.Children, b.sandbox, filepath.Join(host.Home.Dir, "scratch")); err != nil {
		return feature.Parts{}, err
	}
	b.shell.TaskEnded = host.Changed
	b.files, b.journal = files.New(), undo.New(host.DB, filepath.Join(host.Home.Dir, "undo"))
	b.files.Documents = b.Documents
	return feature.Parts{
		Tools:  slices.Concat(b.files.Tools(), b.shell.Tools(), search.Tools()),
		Status: b.statusWithTasks, Busy: b.shell.Busy, Rest: b.journal.Release, Reconfigure: b.settings.Store,
		Close: func() { b.shell.Close(); b.journal.Release() },
	}, nil
}

// Sandbox returns what confines commands.
func (b *Box) Sandbox() *sandbox.Sandbox { return b.sandbox }

// statusWithTasks also says why the daemon may outstay its linger time.
func (b *Box) statusWithTasks() feature.Status {
	status := b.status()
	if b.shell.Busy() {
		status.Detail = strings.TrimPrefix(status.Detail+"; background tasks are running: "+
			"`oa tool task_status` in their project lists yours, and `oa shutdown` ends all", "; ")
	}
	return status
}

// StopTasks ends a conversation's background tasks, and returns the commands of those that were running.
func (b *Box) StopTasks(session string) []string { return b.shell.StopTasks(session) }

// RunningTasks returns the commands of a conversation's background tasks.
func (b *Box) RunningTasks(session string) []string { return b.shell.RunningTasks(session) }

// ForgetReads is for a conversation that has changed branch: the model there has not seen the files as they are.
func (b *Box) ForgetReads(session string) { b.files.Forget(session) }

// Forget ends a conversation's background tasks and drops what the tools know of it.
func (b *Box) Forget(session string) {
	b.files.Forget(session)
	b.shell.Forget(session)
}

// Track runs a changing call so that /undo can take it back.
func (b *Box) Track(ctx context.Context, env *tool.Env, step, label string, access tool.Access, run func()) ([]string, error) {
	if env.Confined {
		run()
		return nil, nil
	}
	return b.journal.Track(ctx, undo.Scope{Project: env.Project, Hidden: env.Hidden, Turn: step, Label: label, Apart: env.Unattended}, access, run)
}

// Text returns a file's text with LF line ends, and counts as reading it.
func (b *Box) Text(env *tool.Env, path string) (string, error) { return b.files.Text(env, path) }

// Locate returns the files that a name can mean.
func (*Box) Locate(ctx context.Context, env *tool.Env, name string) []string {
	return files.Locate(ctx, env, name)
}

// TestCommand returns the command that runs the project's tests, or "".
func (*Box) TestCommand(env *tool.Env) string { return shell.TestCommand(env) }

// Files returns the smaller files below the working folder, few enough to read them all in a second or two.
func (*Box) Files(ctx context.Context, env *tool.Env) []string {
	const maxFiles, maxFile, maxTotal = 2000, 200_000, 10_000_000
	entries, _ := place.Walk(ctx, env, env.Dir, walk.Options{Stat: true})
	var paths []string
	var total int64
	for _, entry := range entries {
		if entry.Type == 0 && entry.Info.Size() <= maxFile && len(paths) < maxFiles && total < maxTotal {
			paths = append(paths, filepath.Join(env.Dir, entry.Path))
			total += entry.Info.Size()
		}
	}
	return paths
}
