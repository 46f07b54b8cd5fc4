// Package rewrite lets a model that cannot write an edit as JSON still edit. It
// chooses the few lines that a task is about, and turns the model's new text
// for them into an edit that changes only what the task asked for.
//
// Lines that the model leaves out, reindents or alters for no reason are kept
// as they were. Where that cannot be told from the change itself, the text is refused.
package rewrite
