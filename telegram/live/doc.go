// Package live words a turn for a chat: as one Markdown text that grows while the turn runs, and as the text that stays.
//
// Only the model's replies are Markdown. Whatever else comes from a model or a tool is escaped, and cannot forge markup.
package live
