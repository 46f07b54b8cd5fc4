package worktree

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/sandbox"
	"github.com/oa/oa/internal/secrets"
	"github.com/oa/oa/internal/subtree"
)

// hiddenIn lists oa's home and the owner's credentials as far as they lie below top, as they do if that is the home folder.
func hiddenIn(top string, home config.Home) []string {
	own, _ := filepath.EvalSymlinks(home.Dir)
	return slices.DeleteFunc(append(sandbox.Credentials(os.Getenv), home.Dir, own), func(hidden string) bool {
		return hidden == top || !subtree.Within(top, hidden)
	})
}

// isHidden reports whether no tool may read a path from the top, and so no worktree may hold a copy.
func (r *Repo) isHidden(name string) bool {
	return len(r.hidden) > 0 && subtree.Hidden(filepath.Join(r.top, name), r.hidden, []string{r.Root()})
}

// looksSecret errs towards yes, since such a file is still linked into a worktree.
func looksSecret(name string) bool {
	base := strings.ToLower(path.Base(name))
	stem, extension, _ := strings.Cut(base, ".")
	return secrets.IsFileName(base) || slices.Contains([]string{".pem", ".key", ".tfvars", ".tfstate"}, path.Ext(base)) ||
		slices.Contains([]string{"id_rsa", "id_ecdsa", "id_ed25519", "secrets", "credentials"}, stem) &&
			slices.Contains([]string{"", "json", "yaml", "yml", "toml", "ini", "txt"}, extension)
}

// maxNamed is how many files a Caution names.
const maxNamed = 8

// Caution returns a sentence for whoever is given a branch that grows from base, or "" if that holds only what the owner had committed.
func (r *Repo) Caution(ctx context.Context, base ID) (string, error) {
	c, err := r.rawCommit(ctx, base)
	if err != nil || r.owner == nil || c.message != uncommitted {
		return "", err
	}
	args := []string{"diff-tree", "-r", "-z", "--root", "--no-commit-id", "--no-renames", "--name-only", "--diff-filter=A", string(base)}
	added, err := r.store.list(ctx, args...)
	var files string
	if len(added) > 0 {
		files = fmt.Sprintf(", with the new files %q", added[:min(len(added), maxNamed)])
	}
	if len(added) > maxNamed {
		files += fmt.Sprintf(" and %d more", len(added)-maxNamed)
	}
	return "The branch also holds your uncommitted work" + files + "; look at that before you push it.", err
}
