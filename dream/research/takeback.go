package research

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/oa/oa/agent/team/worktree"
	"github.com/oa/oa/dream/research/logbook"
)

// takeBack undoes a run's change in the checkout. What has been committed stays, and so does a file that was edited after the run.
// Someone else may have had a hand in the rest, so each file is saved first.
func (s *study) takeBack(ctx context.Context, run logbook.Run) (string, error) {
	owners, now, files, err := s.checkout(ctx, worktree.ID(run.Checkout))
	if err != nil || len(files) == 0 {
		return "", err
	}
	repo := owners.Repo()
	best, err := s.syncedWithCommits(ctx, owners)
	if err != nil {
		return "", err
	}
	differing, err := repo.Changes(ctx, now, best)
	if err != nil {
		return "", err
	}
	later, err := repo.Changes(ctx, worktree.ID(run.Checkout), now)
	if err != nil {
		return "", err
	}
	var back, left []string
	var folder string
	for _, file := range worktree.Paths(differing) {
		if !slices.Contains(files, file) {
			continue
		}
		if slices.Contains(worktree.Paths(later), file) {
			left = append(left, file)
			continue
		}
		back = append(back, file)
		data, err := repo.ReadFile(ctx, now, file)
		if err == nil {
			folder, err = s.Folder.KeepDiscarded(run, file, data)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
	}
	note := takenBack(back, left, folder)
	if len(back) == 0 {
		return note, nil
	}
	target, err := owners.Pick(ctx, now, best, back, "Checkpoint")
	if err != nil {
		return "", err
	}
	return note, owners.Reset(ctx, target)
}

func takenBack(back, left []string, folder string) string {
	note := "Nothing was taken back; what is committed stays."
	if len(back) > 0 {
		note = "Taken back: " + strings.Join(back, ", ") + "."
	}
	if folder != "" {
		note += " Copies are in " + folder + "."
	}
	if len(left) > 0 {
		note += " Left alone, since edited after the run: " + strings.Join(left, ", ") + "."
	}
	return note
}

func (s *study) ownersHead(ctx context.Context) (worktree.ID, error) {
	repo, err := s.bench.Repo(ctx)
	if err != nil {
		return "", err
	}
	return repo.OwnersHead(ctx)
}

// syncedWithCommits returns synced, but with the files that the owner has committed or pulled since as their HEAD has them.
func (s *study) syncedWithCommits(ctx context.Context, owners *worktree.Tree) (worktree.ID, error) {
	now, err := s.ownersHead(ctx)
	if err != nil || now == "" {
		return s.synced(), err
	}
	then, _, err := owners.BaseWith(ctx, s.bench.Base, func(string) bool { return false })
	if err != nil {
		return "", err
	}
	_, runs := s.e.Site()
	for _, run := range runs {
		if run.Status == logbook.Kept && run.Committed != "" {
			then = worktree.ID(run.Committed)
		}
	}
	changes, err := owners.Repo().Changes(ctx, then, now)
	if err != nil || len(changes) == 0 {
		return s.synced(), err
	}
	return owners.Pick(ctx, s.synced(), now, worktree.Paths(changes), "Checkpoint")
}
