package worktree

// InCheckout reports whether the tree is the owner's own files.
func (t *Tree) InCheckout() bool { return t.state.Checkout }
