// Package trial is the one engine of "try, verify, keep or discard".
//
// A trial records the files, lets something change them, looks at what changed, has it verified, and settles it.
// What a model says plays no part, and what is kept is the very state that was verified.
// A Bench runs trials as the steps of a shift. Begin, Inspect and Settle are the same stages for work outside one.
package trial

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/oa/oa/agent/team/worktree"
)

// A Verdict says what became of a try.
type Verdict string

// The verdicts.
const (
	// Kept makes it the tree's next commit.
	Kept Verdict = "kept"
	// Discarded takes the files back: in a worktree to the last commit, in the checkout to what they were before this try.
	Discarded Verdict = "discarded"
	// Retried leaves the files for the next try to build on.
	Retried Verdict = "retried"
	// Pending leaves them too. It is what Kept becomes when the commit fails: settle it again before the next try.
	Pending Verdict = "pending"
)

// A Judgement is what verification made of a try.
type Judgement struct {
	Verdict Verdict
	Reason  string `json:",omitempty"`
	// Message and Trailers are the commit's, if it is kept.
	Message  string             `json:",omitempty"`
	Trailers []worktree.Trailer `json:",omitempty"`
}

// An Outcome is a try as far as it has come.
type Outcome struct {
	// Head is the tree's last commit when the try began. From and State are the files before and after it.
	Head, From, State worktree.ID
	// Changes are this try's own. Total are all since Head, and so what a commit holds.
	Changes, Total []worktree.Change `json:",omitempty"`
	// Flags are the changes since Head to the tests and the verifier.
	Flags []Flag `json:",omitempty"`
	// Refused names the protected files that it changed. It is then Discarded, whatever the judgement.
	Refused []string `json:",omitempty"`
	Judgement
	// Commit is set if it was kept. With no change to commit it is Head.
	Commit worktree.ID `json:",omitempty"`
	// Seals hold the guarded files as they were before.
	Seals []Seal `json:",omitempty"`
}

// Begin records a tree before a try.
func Begin(ctx context.Context, t *worktree.Tree, g Guard) (o Outcome, err error) {
	o.Head = t.Head()
	if o.From, err = t.Checkpoint(ctx); err == nil {
		o.Seals, err = g.seal(ctx, t, o.From)
	}
	return o, err
}

// Inspect records what a try has changed. If that leaves Refused set, there is no need to verify it.
func Inspect(ctx context.Context, t *worktree.Tree, g Guard, o Outcome) (_ Outcome, err error) {
	if o.State, err = t.Checkpoint(ctx); err != nil {
		return o, err
	}
	if o.Changes, err = t.Repo().Changes(ctx, o.From, o.State); err != nil {
		return o, err
	}
	if o.Total = o.Changes; o.From != o.Head {
		if o.Total, err = t.Repo().Changes(ctx, o.Head, o.State); err != nil {
			return o, err
		}
	}
	broken := brokenSeals(t.Dir, o.Seals)
	o.Flags = g.flags(o.Total, broken, o.Seals)
	o.Refused = g.refused(slices.Concat(o.Changes, broken))
	return o, nil
}

// Recheck adds to Refused what verification itself has changed, since that ran the try's code.
func Recheck(t *worktree.Tree, g Guard, o Outcome) Outcome {
	if len(o.Refused) == 0 {
		o.Refused = g.refused(brokenSeals(t.Dir, o.Seals))
	}
	return o
}

// Settle carries out a judgement. In a worktree it also clears away what verification left. It can be repeated.
func Settle(ctx context.Context, t *worktree.Tree, o Outcome, j Judgement) (Outcome, error) {
	if len(o.Refused) > 0 {
		j = Judgement{Verdict: Discarded, Reason: "it changed " + strings.Join(o.Refused, ", ") + ", which may not be changed"}
	}
	o.Judgement = j
	leave := o.State
	switch j.Verdict {
	case Kept:
		var err error
		// A Head that has moved is this very commit, made just before a crash.
		if o.Commit = t.Head(); o.Commit == o.Head && len(o.Total) > 0 {
			o.Commit, err = t.Commit(ctx, o.State, cmp.Or(j.Message, "Keep a verified change"), j.Trailers...)
		}
		if ctx.Err() != nil && err != nil {
			return o, err
		}
		if err != nil {
			o.Verdict, o.Commit, o.Reason = Pending, "", "it could not be committed: "+err.Error()
			return o, nil
		}
	case Discarded:
		if leave = o.Head; t.InCheckout() {
			leave = o.From
		}
	case Retried, Pending:
	default:
		return o, errors.New("a fault in oa: a try got no verdict")
	}
	if t.InCheckout() && j.Verdict != Discarded {
		return o, nil
	}
	if err := t.Reset(ctx, leave); err != nil {
		return o, err
	}
	return o, restore(t.Dir, o.Seals, o.Refused)
}
