// Package config gives each feature typed settings and finds their values: flag,
// variable, project, home, default, in that order.
//
// A mistake is an *Error with its file and line, never a silent default. A
// project's file changes a guarded key only as far as the owner has approved it.
// Edits keep the user's comments, and never replace a file that does not parse.
package config
