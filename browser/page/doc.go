// Package page drives the tabs of one browser context for a model.
//
// Each action finds its target afresh, waits until that is ready, sends real input, waits for what it set off, and returns
// what changed. A target that is unclear or absent is never guessed. No call blocks on a dialog, a hung page or a crashed tab,
// and the call after such an error works. A person may use the same tabs between calls.
//
// All output and all errors may quote the page, and so are strangers' text.
package page
