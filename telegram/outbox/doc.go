// Package outbox delivers what the bot says, in order within a chat and with no chat waiting for another.
//
// A posted letter is on disk until it has been delivered or Telegram has refused it for good. Each of its
// messages is recorded once sent, so only the one in flight can repeat: when the process dies before the
// record, or the connection is cut after Telegram has acted. Drafts and typing are never stored.
package outbox
