// Package chats takes each update from Telegram to its answer, with one conversation for each chat and topic.
//
// An update is on disk before it is confirmed, and becomes a job. Each step of a job is recorded before it is taken, and
// its end is one commit with its reply. So after a crash the store and Desk.Fate together say what is left to do: no message
// is lost, a slash command runs at most once, and a turn that changed something goes on only when its sender says so.
//
// One goroutine, the engine, holds all state in memory. It never waits for the network, a model or a command: those run
// beside it and send their results back. After anything has happened it looks at each chat and does what is due.
package chats
