// Package jobs keeps jobs in state.db and runs them at their times, across sleep, restarts and steps of the clock.
//
// Every due time gets exactly one line of history, and one that has begun never begins again unless it is known to have
// changed nothing. Three rules of writing hold that up. A due time is recorded in the commit that moves its job past it.
// A run is synced as running before it starts. Its outcome and its notice are one commit.
//
// The tables are the only list: each change reads and writes its own rows in one transaction, and a job that waits takes no memory.
package jobs
