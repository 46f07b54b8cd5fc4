package trial

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/oa/oa/agent/team/worktree"
	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/dream/shift"
	"github.com/oa/oa/internal/config"
)

// A Site says where trials are to take place.
type Site struct {
	Home config.Home
	// Name is the tree's. One that exists is used as it is.
	Name string
	// Checkout has them change the owner's own files, with the maker's rights. Otherwise they get a worktree and lucid rights.
	Checkout bool
	Web      bool
}

// A Bench is a tree on which a shift makes one trial after another.
type Bench struct {
	// Place is for the turns and commands of its trials.
	Place desk.Place
	// Base is the owner's files as they were when the tree was made.
	Base worktree.ID
	// Guard may be changed between trials.
	Guard Guard

	site Site
	run  *shift.Run
	tree *worktree.Tree
	// standing holds the flags on the verifier. A later trial cannot see that a file is ignored and changed, or was once a part of it.
	standing []Flag
}

// Open makes or finds the tree, in a step called "open".
func Open(r *shift.Run, site Site, g Guard) (*Bench, error) {
	type opened struct {
		Place desk.Place
		Base  worktree.ID
	}
	b := &Bench{site: site, run: r, Guard: g}
	made, err := shift.Step(r, "open", func(ctx context.Context) (opened, error) {
		repo, err := b.Repo(ctx)
		if err != nil {
			return opened{}, err
		}
		open := repo.Worktree
		if site.Checkout {
			open = repo.Checkout
		}
		if b.tree, err = open(ctx, site.Name); err != nil {
			return opened{}, err
		}
		place := desk.Place{Origin: desk.Lucid, Dir: b.tree.Dir, Writable: b.tree.Dir, Linked: b.tree.Linked(), Web: site.Web}
		if site.Checkout {
			place = desk.Place{Origin: desk.Starter, Dir: b.tree.Dir, Web: site.Web}
		}
		return opened{place, b.tree.Base}, nil
	})
	b.Place, b.Base = made.Place, made.Base
	return b, err
}

// Repo returns the project's store. Like Tree, it is for use inside a step.
func (b *Bench) Repo(ctx context.Context) (*worktree.Repo, error) {
	if b.tree != nil {
		return b.tree.Repo(), nil
	}
	settings, err := b.run.Settings()
	if err != nil {
		return nil, err
	}
	return worktree.Open(ctx, b.site.Home, b.run.Maker().Project, settings)
}

// Tree returns the tree. Call it only inside a step, since after a restart the steps of a tree that has been removed are gone through again.
func (b *Bench) Tree(ctx context.Context) (*worktree.Tree, error) {
	if b.tree != nil {
		return b.tree, nil
	}
	repo, err := b.Repo(ctx)
	if err == nil {
		b.tree, err = repo.Find(b.site.Name)
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("its worktree or checkpoints (%s) have been deleted; start the work anew", b.site.Name)
	}
	return b.tree, err
}

// Remove deletes the worktree, or the checkout's checkpoints. Branches stay. It can be repeated, and is for a step or OnEnd.
func (b *Bench) Remove(ctx context.Context) error {
	repo, err := b.Repo(ctx)
	if err != nil {
		return err
	}
	b.tree = nil
	return repo.Remove(b.site.Name)
}

// A Trial is one try and its verification. Each function takes steps, in a part of the run of its own.
type Trial struct {
	// Try changes the files, usually by a turn at the bench's Place. With nil, they are verified as they are.
	Try func(r *shift.Run) error
	// Verify judges the files as they now are. It is not called for a try that is refused.
	Verify func(r *shift.Run, o Outcome) (Judgement, error)
	// Clean deletes a worktree's ignored files before Verify, so that a pass holds for the commit alone.
	Clean bool
}

// Run makes a trial. Give each its own part of the run: b.Run(r.In("try %d", n), t). After an error the files are as the try left them.
func (b *Bench) Run(r *shift.Run, t Trial) (Outcome, error) {
	o, err := b.stage(r, "begin", func(ctx context.Context, tree *worktree.Tree) (Outcome, error) { return Begin(ctx, tree, b.Guard) })
	if err == nil && t.Try != nil {
		err = t.Try(r.In("try"))
	}
	if err != nil {
		return o, err
	}
	o, err = b.stage(r, "inspect", func(ctx context.Context, tree *worktree.Tree) (Outcome, error) {
		o, err := Inspect(ctx, tree, b.Guard, o)
		if err == nil && t.Clean {
			err = tree.Clean(ctx)
		}
		return o, err
	})
	if err != nil {
		return o, err
	}
	o.Flags = b.withStanding(o)
	var j Judgement
	if len(o.Refused) == 0 {
		if j, err = t.Verify(r.In("verify"), o); err != nil {
			return o, err
		}
	}
	if len(o.Refused) == 0 && len(b.Guard.Protected) > 0 {
		// This is stored before the files are taken back, after which it could not be seen again.
		o, err = b.stage(r, "recheck", func(_ context.Context, tree *worktree.Tree) (Outcome, error) { return Recheck(tree, b.Guard, o), nil })
		if err != nil {
			return o, err
		}
	}
	return b.Settle(r, o, j)
}

// Settle is the last step of Run. Call it, in a new part of the run, to settle a try that is Pending.
func (b *Bench) Settle(r *shift.Run, o Outcome, j Judgement) (Outcome, error) {
	return b.stage(r, "settle", func(ctx context.Context, tree *worktree.Tree) (Outcome, error) {
		o, err := Settle(ctx, tree, o, j)
		o.Seals = nil
		return o, err
	})
}

func (b *Bench) stage(r *shift.Run, name string, do func(context.Context, *worktree.Tree) (Outcome, error)) (Outcome, error) {
	return shift.Step(r, name, func(ctx context.Context) (Outcome, error) {
		tree, err := b.Tree(ctx)
		if err != nil {
			return Outcome{}, err
		}
		return do(ctx, tree)
	})
}

// withStanding returns a try's flags, with those of earlier tries on parts of the verifier that are still changed.
func (b *Bench) withStanding(o Outcome) []Flag {
	flags := slices.Clone(o.Flags)
	for _, old := range b.standing {
		changed := slices.IndexFunc(o.Total, func(c worktree.Change) bool { return c.Path == old.Path })
		if changed >= 0 {
			old.Status = o.Total[changed].Status
		}
		if (old.Ignored || changed >= 0) && !slices.ContainsFunc(flags, func(f Flag) bool { return f.Path == old.Path }) {
			flags = append(flags, old)
		}
	}
	b.standing = slices.DeleteFunc(slices.Clone(flags), func(f Flag) bool { return !f.Verifier || slices.Contains(o.Refused, f.Path) })
	return flags
}
