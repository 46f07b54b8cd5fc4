package lucid

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/oa/oa/agent/team/worktree"
	"github.com/oa/oa/dream/shift"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/ondisk"
	"github.com/oa/oa/internal/retain"
	"github.com/oa/oa/internal/store"
)

var (
	diskBudget = config.Int("worktree.maxMegabytes", 5000, 0,
		"The disk space for one project's worktrees, checkpoints and their build caches, above which the oldest are deleted.").HomeOnly()
	retention = config.Retention("retention.worktrees", 30, "How long unused worktrees and checkpoints, and the diffs of settled changes, are kept.")
)

const (
	// lastingPrefix begins the name of a tree that only its own work removes.
	lastingPrefix = "keep-"
	// recently is how long a tree counts as in use by work that is no shift, such as a sub-agent.
	recently = 2 * time.Hour
)

// PruneAll prunes every project that has worktrees, and forgets old diffs. It is for feature.Parts.Prune.
func (s *Service) PruneAll(ctx context.Context, round retain.Round) (string, error) {
	var said []string
	var errs []error
	for _, project := range worktree.Projects(s.Home) {
		prune := s.Prune
		if _, err := os.Stat(project); errors.Is(err, fs.ErrNotExist) {
			prune = s.forget
		} else if !ondisk.IsDir(project) {
			continue
		}
		words, err := prune(ctx, project, round)
		said, errs = append(said, words), append(errs, err)
	}
	if before, ok := round.Before(retention); ok {
		errs = append(errs, s.DB.Exec(store.Committed, `UPDATE lucid_changes SET diff = '' WHERE diff != ''
			AND record ->> 'state' NOT IN ('ready', 'working') AND unixepoch(record ->> 'updated') < ?`, before.Unix()))
	}
	return strings.Join(slices.DeleteFunc(said, func(words string) bool { return words == "" }), "; "), errors.Join(errs...)
}

// forget deletes the store of a project that has been gone for as long as worktrees are kept.
func (s *Service) forget(_ context.Context, project string, round retain.Round) (string, error) {
	since, err := worktree.GoneSince(s.Home, project, round.Now)
	if before, expires := round.Before(retention); err != nil || !expires || !since.Before(before) {
		return "", err
	}
	waiting, err := s.List(project, Ready, Working)
	for _, r := range waiting {
		_, failed := s.update(r.ID, func(r *Record) error {
			r.State, r.Reason = Discarded, "its project was gone for longer than retention.worktrees"
			return nil
		})
		err = errors.Join(err, failed)
	}
	if err != nil {
		return "", err
	}
	if err := worktree.Forget(s.Home, project); err != nil {
		return "", err
	}
	return "the worktrees of " + project + ", which is gone", nil
}

// Prune deletes a project's worktrees and checkpoints that are old or over the disk budget, oldest first, and says what
// it deleted, or "". It leaves work that is running or paused, and never deletes a branch.
func (s *Service) Prune(ctx context.Context, project string, round retain.Round) (string, error) {
	if !worktree.Used(s.Home, project) {
		return "", nil
	}
	repo, err := s.repo(ctx, project)
	if err != nil {
		return "", err
	}
	// Listed first, no tree can belong to work that began after the search for what is alive.
	trees := repo.List()
	alive, err := s.alive(ctx, project)
	if err != nil {
		return "", err
	}
	budget, size := int64(diskBudget.Get(round.Settings))<<20, repo.Size()
	before, expires := round.Before(retention)
	start, inUse := size, false
	var deleted []string
	for _, tree := range trees {
		leftover := strings.HasPrefix(tree.Name, treePrefix) || strings.HasPrefix(tree.Name, AcceptKind+"-")
		switch {
		case alive(tree.Name) || !leftover && round.Now.Sub(tree.Used) < recently:
			inUse = true
		case strings.HasPrefix(tree.Name, lastingPrefix):
		case leftover || size > budget || expires && tree.Used.Before(before):
			if err := repo.Remove(tree.Name); err != nil {
				return "", err
			}
			deleted, size = append(deleted, "the worktree "+tree.Name), size-tree.Bytes
		}
	}
	if err := repo.Compact(ctx); err != nil {
		// Git refuses where some of the owner's history is missing, as in a partial clone.
		slog.Warn("old checkpoints were not freed", "project", project, "err", err)
	}
	if size = repo.Size(); size > budget && !inUse {
		if err := repo.DropCaches(); err != nil {
			return "", err
		}
		if repo.Size() < size {
			deleted, size = append(deleted, "the worktrees' build caches"), repo.Size()
		}
	}
	if len(deleted) == 0 {
		return "", nil
	}
	return fmt.Sprintf("%s (%d MB)", strings.Join(deleted, ", "), max(start-size, 0)>>20), nil
}

// alive returns a test of whether a tree's work is running or paused. It discards the records whose work is neither.
func (s *Service) alive(ctx context.Context, project string) (func(tree string) bool, error) {
	working, err := s.List(project, Working)
	if err != nil {
		return nil, err
	}
	var shifts, trees []string
	for _, state := range []shift.State{shift.Running, shift.Paused} {
		found, err := s.Engine.List(shift.Filter{Project: project, State: state})
		if err != nil {
			return nil, err
		}
		for _, one := range found {
			shifts = append(shifts, strconv.FormatInt(one.ID, 10))
		}
	}
	for _, r := range working {
		if slices.Contains(shifts, strconv.FormatInt(r.Shift, 10)) {
			trees = append(trees, treeOf(r.ID))
		} else if err := s.abandon(ctx, r.ID, "the work ended first"); err != nil {
			return nil, err
		}
	}
	return func(tree string) bool {
		if strings.HasPrefix(tree, treePrefix) {
			return slices.Contains(trees, tree)
		}
		return slices.ContainsFunc(strings.Split(tree, "-"), func(part string) bool { return slices.Contains(shifts, part) })
	}, nil
}
