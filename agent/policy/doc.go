// Package policy is the one gate. Every tool call is judged here, from who asked
// for it and what it would touch, before it runs.
//
// A refusal beats a question and a question beats a permission. A command is
// judged by its parsed parts, and what cannot be known before it runs is covered
// by no pattern. Work is never broader than its starter. A check changes nothing,
// and looks at the disk only to resolve the links in a path of a command or a rule.
package policy
