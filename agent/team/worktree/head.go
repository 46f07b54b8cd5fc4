package worktree

import "context"

// OwnersHead returns the commit that the owner's checkout is at, or "" if they have no repository or no commit.
func (r *Repo) OwnersHead(ctx context.Context) (ID, error) {
	if r.owner == nil {
		return "", nil
	}
	return r.owner.resolve(ctx, "HEAD")
}
