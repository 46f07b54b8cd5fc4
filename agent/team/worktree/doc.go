// Package worktree gives work a copy of a project's files, and records what it does there.
//
// Everything is kept in a private repository in oa's home, the store, which borrows the objects of
// the project's own repository if there is one. No command can write the store, so git reads no
// setting, hook or index that a model has written. Files are recorded byte for byte, with no filter,
// and are written by this package, never through a link.
//
// Only Repo.Apply and the Reset of a Checkout change the owner's files. Only Repo.Branch and
// Repo.DeleteBranch change their repository. Each operation can be repeated after a crash.
// Paths are relative to the project's root, with slashes.
package worktree
