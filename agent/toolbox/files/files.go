// Package files holds the tools that read and change text files.
//
// A change touches only the bytes that it was asked to: line ends, encoding,
// mode, owner and links stay. It is made whole or not at all, never at one of
// several places that match, and never blindly over someone else's work.
package files

import (
	"context"
	"crypto/sha256"
	"fmt"
	"sync"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/agent/toolbox/place"
)

// Files serves every conversation, and remembers what each has read.
type Files struct {
	// Documents, unless nil, lets file_read read PDF and DOCX files.
	Documents Documents

	// changing is held from reading a file to replacing it, so that two
	// conversations cannot drop each other's edits.
	changing sync.Mutex

	mu sync.Mutex
	// seen maps a session and a path to the content that the session knows.
	seen map[string]map[string][sha256.Size]byte
}

// New returns the file tools' shared state.
func New() *Files { return &Files{seen: map[string]map[string][sha256.Size]byte{}} }

// Tools returns file_read, file_write, file_edit, file_patch and batch_edit.
func (f *Files) Tools() []tool.Tool {
	return []tool.Tool{
		tool.New(tool.Spec{
			Name: "file_read", Doc: "Read a text, PDF or DOCX file.", Group: tool.Core, Effect: tool.Read,
			Keywords: "open view show cat head lines content source word document",
		}, f.read),
		tool.New(tool.Spec{
			Name: "file_write", Doc: "Create a file or replace all of it.", Group: tool.Core, Effect: tool.Write, Previews: true,
			Keywords: "save new make overwrite",
		}, f.write),
		tool.New(tool.Spec{
			Name: "file_edit", Doc: "Replace exact text in a file.", Group: tool.Core, Effect: tool.Write, Previews: true,
			Keywords: "change modify fix update substitute insert remove",
		}, f.edit),
		tool.New(tool.Spec{
			Name: "file_patch", Doc: "Apply a unified diff to files, all or nothing.", Group: tool.Code, Effect: tool.Write, Previews: true,
			Keywords: "hunk git apply create delete rename move",
		}, f.patch),
		tool.New(tool.Spec{
			Name: "batch_edit", Doc: "Make several file_edit changes, all or nothing.", Group: tool.Code, Effect: tool.Write, Previews: true,
			Keywords: "multiple many files replace refactor rename",
		}, f.batch),
	}
}

// Forget drops what a conversation has read.
func (f *Files) Forget(session string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	delete(f.seen, session)
}

// Text returns a file's whole text with LF line ends, and counts as reading it.
// No gate stands before it, so it keeps to the project and the shared folders.
func (f *Files) Text(env *tool.Env, path string) (string, error) {
	resolved, err := env.Resolve(path)
	if err != nil {
		return "", err
	}
	if !place.Visible(env, resolved) {
		return "", fmt.Errorf("%s is outside the project or hidden", path)
	}
	c, err := load(env, resolved)
	if err != nil {
		return "", err
	}
	doc, err := c.text(context.Background(), env)
	if err != nil {
		return "", err
	}
	f.remember(env, resolved, c.before)
	return doc.Text, nil
}

// Locate returns the absolute paths of the project's files that name can mean:
// the one at that path, else those with the same path ending or base name.
func Locate(ctx context.Context, env *tool.Env, name string) []string {
	return place.Locate(ctx, env, name)
}

// A knowledge is what a conversation knows of a file's present content.
type knowledge int

const (
	unread knowledge = iota
	current
	stale
)

func (f *Files) knows(env *tool.Env, path string, content []byte) knowledge {
	f.mu.Lock()
	sum, ok := f.seen[env.Session][path]
	f.mu.Unlock()
	switch {
	case !ok:
		return unread
	case sum == sha256.Sum256(content):
		return current
	}
	return stale
}

func (f *Files) remember(env *tool.Env, path string, content []byte) {
	sum := sha256.Sum256(content)
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.seen[env.Session] == nil {
		f.seen[env.Session] = map[string][sha256.Size]byte{}
	}
	f.seen[env.Session][path] = sum
}
