package project

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/config/statefile"
)

// The guarded files of a project, by their names below .oa.
const (
	SettingsFile    = "settings.json"
	PermissionsFile = "permissions.toml"
)

// AtRoot returns the name of a guarded file whose path, with slashes, leads from the project's root.
func AtRoot(file string) string { return path.Join("..", file) }

func guardedFiles(root string) []string {
	return append([]string{SettingsFile, PermissionsFile}, experimentHooks(root)...)
}

// experimentHooks names the hooks of /autoresearch. A config that cannot be read is for that command to report.
func experimentHooks(root string) []string {
	var c struct{ WorkingDir string }
	data, _ := statefile.Read(filepath.Join(root, "autoresearch.config.json"))
	_ = json.Unmarshal(statefile.Text(data), &c)
	if filepath.IsAbs(c.WorkingDir) {
		c.WorkingDir, _ = filepath.Rel(root, c.WorkingDir)
	}
	folder := filepath.Join(c.WorkingDir, "autoresearch.hooks")
	if !filepath.IsLocal(folder) {
		return nil
	}
	folder = AtRoot(filepath.ToSlash(folder))
	return []string{folder + "/before.sh", folder + "/after.sh"}
}

// Trust is the owner's record of trusted projects. Any number of processes may use it at once.
type Trust struct{ home config.Home }

// NewTrust returns the record that is kept in home.
func NewTrust(home config.Home) Trust { return Trust{home} }

type record struct {
	Root string `json:"root"`
	// Approved holds a copy of each guarded file rather than its hash, so that an
	// approved deny rule outlives its deletion by the agent.
	Approved map[string][]byte `json:"approved,omitempty"`
}

func (t Trust) path(root string) string { return filepath.Join(t.home.ProjectDir(root), "trust.json") }

func (t Trust) read(root string) (r record, trusted bool, err error) {
	r, err = statefile.ReadJSON[record](t.path(root))
	return r, err == nil && (r.Root == root || root == workspaceDir(t.home)), err
}

// Trusted reports whether the owner trusts the project. oa's own workspace is always trusted.
func (t Trust) Trusted(root string) (bool, error) {
	_, trusted, err := t.read(root)
	return trusted, err
}

// Grant trusts a project for the first time, and approves its guarded files as they
// stand. On a trusted project it does nothing: the agent may have written to them since.
// For the same reason it approves no file of a project that lies inside a trusted one.
func (t Trust) Grant(root string) error {
	if _, trusted, err := t.read(root); trusted || err != nil {
		return err
	}
	return statefile.UpdateJSON(t.path(root), func(r *record) error {
		if r.Root == root {
			return nil
		}
		if t.insideTrusted(root) {
			*r = record{Root: root}
			return nil
		}
		return r.approve(root)
	})
}

func (t Trust) insideTrusted(root string) bool {
	for folder := root; folder != filepath.Dir(folder); {
		folder = filepath.Dir(folder)
		if _, trusted, _ := t.read(folder); trusted {
			return true
		}
	}
	return false
}

// Approve trusts a project and approves its guarded files as they stand. It is
// for the owner's explicit word alone.
func (t Trust) Approve(root string) error {
	return statefile.UpdateJSON(t.path(root), func(r *record) error { return r.approve(root) })
}

func (r *record) approve(root string) error {
	*r = record{Root: root, Approved: map[string][]byte{}}
	for _, name := range guardedFiles(root) {
		data, err := statefile.Read(filepath.Join(root, DirName, name))
		if err != nil {
			return fmt.Errorf("trust %s: %w", root, err)
		}
		if len(data) > 0 {
			r.Approved[name] = data
		}
	}
	return nil
}

// Revoke forgets a project's trust and approvals.
func (t Trust) Revoke(root string) error {
	return statefile.Locked(t.path(root)+".lock", func() error {
		if err := os.Remove(t.path(root)); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	})
}

// File reads a guarded file once, for the caller to compare and parse the same
// bytes. For a project that is not trusted it reads nothing and gives the zero value.
func (t Trust) File(root, name string) config.ProjectFile {
	r, trusted, err := t.read(root)
	if err == nil && !trusted {
		return config.ProjectFile{}
	}
	file := config.ProjectFile{Path: filepath.Join(root, DirName, name), Approved: r.Approved[name], Err: err}
	if err == nil {
		file.Data, file.Err = statefile.Read(file.Path)
	}
	return file
}

// Pending returns the guarded files that Approve would change the standing of, for the owner to read.
func (t Trust) Pending(root string) ([]config.ProjectFile, error) {
	r, _, err := t.read(root)
	if err != nil {
		return nil, err
	}
	var pending []config.ProjectFile
	for _, name := range guardedFiles(root) {
		file := config.ProjectFile{Path: filepath.Join(root, DirName, name), Approved: r.Approved[name]}
		if file.Data, err = statefile.Read(file.Path); err != nil {
			return nil, err
		}
		if file.Changed() {
			pending = append(pending, file)
		}
	}
	return pending, nil
}

// Target is the project's settings file, for the owner's own edits. A file that was
// approved, or absent, stays approved. One with a change still waiting does not
// become so, or the owner would approve a change unseen.
func (t Trust) Target(root string) config.Target {
	file := filepath.Join(root, DirName, SettingsFile)
	return config.Target{Path: file, Project: true, Update: func(change statefile.Change) error {
		return statefile.Locked(filepath.Join(t.home.ProjectDir(root), "settings.lock"), func() error {
			var before, after []byte
			err := statefile.Rewrite(file, 0o644, func(old []byte) (_ []byte, err error) {
				before = old
				after, err = change(old)
				return after, err
			})
			if err != nil {
				return err
			}
			return t.carryApproval(root, before, after)
		})
	}}
}

func (t Trust) carryApproval(root string, before, after []byte) error {
	if _, trusted, err := t.read(root); !trusted || bytes.Equal(before, after) {
		return err
	}
	return statefile.UpdateJSON(t.path(root), func(r *record) error {
		if root == workspaceDir(t.home) {
			r.Root = root
		}
		if r.Root == root && (before == nil || bytes.Equal(before, r.Approved[SettingsFile])) {
			if r.Approved == nil {
				r.Approved = map[string][]byte{}
			}
			r.Approved[SettingsFile] = after
		}
		return nil
	})
}
