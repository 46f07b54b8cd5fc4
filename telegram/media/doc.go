// Package media is the files that pass through the Telegram bridge, in both directions.
//
// What a chat receives is saved under a name of oa's making, read to a bounded summary, and deleted after a while.
// Only the sender's own voice note becomes their words; all else is quoted. The public gets no file read, and
// nothing that a group is told names a path. What is sent has passed the gate as a read of its path.
package media
