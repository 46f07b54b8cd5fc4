// Package compact decides what a long conversation leaves out of its requests.
//
// Old tool output goes first, then old steps, for which a summary stands. What
// must not be lost never depends on that summary: the user's words, the files
// and the open errors are taken afresh from the stored entries each time. A
// summary is written once, from the steps themselves, and never summarised again.
package compact
