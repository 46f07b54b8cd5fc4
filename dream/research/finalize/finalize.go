// Package finalize turns the kept runs of an experiment into branches that can be reviewed and merged one by one.
//
// Runs that touch the same file share a branch. No two branches change the same file, none changes a file of the experiment's own,
// and together they make the result: that is checked before any is named. The owner's files, index and existing branches stay as they are.
package finalize

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/oa/oa/agent/team/worktree"
	"github.com/oa/oa/internal/project"
)

// ErrNothingKept means that the result is the same as the start, but for the experiment's own files.
var ErrNothingKept = errors.New("no kept run has left a change, so there is nothing to review; `/autoresearch resume` makes more runs")

// A Request names the commits after Base, up to Result.
type Request struct {
	// Name is the experiment's, and goes into those of the branches.
	Name         string
	Base, Result worktree.ID
}

// A Group is the runs that make one branch.
type Group struct {
	Branch string      `json:"branch"`
	Tip    worktree.ID `json:"tip"`
	// Patch is set in a project without git: a file, relative to the project, that stands for the branch.
	Patch string `json:"patch,omitempty"`
	// Existed is set if an earlier finalize had made this very branch.
	Existed bool `json:"existed,omitempty"`
	// Runs are the subjects of its commits.
	Runs    []string          `json:"runs"`
	Changes []worktree.Change `json:"changes"`
}

// A Result is what there is to review.
type Result struct {
	// Start is the commit that all branches grow from. Uncommitted is set if that is a record of work which the owner had not committed.
	Start       worktree.ID `json:"start"`
	Uncommitted bool        `json:"uncommitted,omitempty"`
	Groups      []Group     `json:"groups"`
	// Dropped are the subjects of the runs that left nothing: later ones undid them, or they changed only the experiment's files.
	Dropped []string `json:"dropped,omitempty"`
}

// Run makes the branches. The same runs give the same commits, so it can be repeated, after a crash too, and makes only what is missing.
func Run(ctx context.Context, t *worktree.Tree, q Request) (Result, error) {
	result, err := build(ctx, t, q)
	if err != nil {
		return Result{}, err
	}
	if err := verify(ctx, t, result, q.Result); err != nil {
		return Result{}, fmt.Errorf("no branch was made, and the kept runs are as they were: %w", err)
	}
	for i := range result.Groups {
		g := &result.Groups[i]
		if err := publish(ctx, t.Repo(), result.Start, g, "oa/review-"+worktree.Slug(q.Name)+"-"+worktree.Slug(g.Changes[0].Path)); err != nil {
			return Result{}, fmt.Errorf("make the branch for %q: %w; finalize again once that is mended", g.Changes[0].Path, err)
		}
	}
	return result, nil
}

func build(ctx context.Context, t *worktree.Tree, q Request) (result Result, err error) {
	repo := t.Repo()
	commits, err := repo.Log(ctx, q.Base, q.Result)
	if err != nil {
		return result, err
	}
	files, before := make([][]string, len(commits)), q.Base
	for i, c := range commits {
		changes, err := repo.Changes(ctx, before, c.ID)
		if err != nil {
			return result, err
		}
		files[i], before = slices.DeleteFunc(worktree.Paths(changes), IsExperimentFile), c.ID
		if len(files[i]) == 0 {
			result.Dropped = append(result.Dropped, c.Subject)
		}
	}
	if result.Start, result.Uncommitted, err = t.BaseWith(ctx, q.Base, isWork); err != nil {
		return result, err
	}
	for _, members := range overlapping(files) {
		g := Group{Tip: result.Start}
		for _, i := range members {
			if g.Tip, err = t.Replay(ctx, g.Tip, commits[i].ID, isWork); err != nil {
				return result, err
			}
			g.Runs = append(g.Runs, commits[i].Subject)
		}
		if g.Changes, err = repo.Changes(ctx, result.Start, g.Tip); err != nil {
			return result, err
		}
		if len(g.Changes) == 0 {
			result.Dropped = append(result.Dropped, g.Runs...)
		} else {
			result.Groups = append(result.Groups, g)
		}
	}
	if len(result.Groups) == 0 {
		return result, ErrNothingKept
	}
	return result, nil
}

// verify lays the branches over each other, and compares that with the experiment's last state.
func verify(ctx context.Context, t *worktree.Tree, result Result, last worktree.ID) (err error) {
	union, taken := result.Start, map[string]bool{}
	for _, g := range result.Groups {
		files := worktree.Paths(g.Changes)
		for _, file := range files {
			if taken[file] || IsExperimentFile(file) {
				return fmt.Errorf("a branch would change %q, which is not its to change", file)
			}
			taken[file] = true
		}
		if union, err = t.Pick(ctx, union, g.Tip, files, "Check the union of the review branches"); err != nil {
			return err
		}
	}
	differences, err := t.Repo().Changes(ctx, union, last)
	if missing := slices.DeleteFunc(worktree.Paths(differences), IsExperimentFile); len(missing) > 0 {
		return fmt.Errorf("together the branches would differ from the result in %q", missing[:min(len(missing), 10)])
	}
	return err
}

// publish gives a group the first name that is free, or that it already has.
func publish(ctx context.Context, repo *worktree.Repo, start worktree.ID, g *Group, name string) error {
	g.Branch = name
	for n := 2; ; n++ {
		tip, err := repo.Tip(ctx, g.Branch)
		if err != nil {
			return err
		}
		if g.Existed = tip == g.Tip; g.Existed || tip == "" {
			break
		}
		g.Branch = fmt.Sprintf("%s-%d", name, n)
	}
	if !g.Existed {
		if err := repo.Branch(ctx, g.Branch, g.Tip); err != nil {
			return err
		}
	}
	if repo.HasGit() {
		return nil
	}
	g.Patch = project.DirName + "/" + patchFolder + "/" + strings.TrimPrefix(g.Branch, "oa/review-") + ".patch"
	return writePatch(ctx, repo, start, *g)
}

// patchFolder, below .oa, holds the patches of a project without git.
const patchFolder = "review"

func writePatch(ctx context.Context, repo *worktree.Repo, start worktree.ID, g Group) error {
	dir, err := project.StateDir(repo.Root(), patchFolder)
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(repo.Root())
	if err != nil {
		return err
	}
	defer root.Close()
	partial := g.Patch + ".partial"
	_ = root.Remove(partial)
	f, err := root.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	if err := errors.Join(repo.Patch(ctx, start, g.Tip, f), f.Sync(), f.Close()); err != nil {
		return errors.Join(fmt.Errorf("write to %s: %w", dir, err), root.Remove(partial))
	}
	return root.Rename(partial, g.Patch)
}
