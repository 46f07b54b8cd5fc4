// Package narrate makes short sentences for the ear about what the agent does: its calls,
// their failures, its approvals, and the answers of slash commands. It uses no language model.
//
// The sentences are English Markdown for package spoken, which says the paths, numbers and names
// in them. An approval is the exception: a yes rests on it, so it is put in plain words that spoken
// has no cause to shorten.
package narrate
