package chats

import "github.com/oa/oa/internal/store"

// Tables hold the chats and the inbox. Times are Unix seconds.
//
// A job's seq is never used again, since the Desk knows its message by it. Its mark tells two updates apart that got the same id
// after Telegram began to count anew. Once it is done, its words are dropped and the row only keeps the update from running twice.
var Tables = store.Tables{Part: "telegram-chats", Steps: []string{`
CREATE TABLE telegram_chats (
	name TEXT PRIMARY KEY,
	bot INTEGER NOT NULL,
	chat INTEGER NOT NULL,
	topic INTEGER NOT NULL,
	admin INTEGER NOT NULL,
	former INTEGER,
	following INTEGER NOT NULL DEFAULT 0,
	thread TEXT NOT NULL DEFAULT '{}'
) STRICT;
CREATE INDEX telegram_chats_place ON telegram_chats (bot, chat, topic);
CREATE INDEX telegram_chats_former ON telegram_chats (former) WHERE former IS NOT NULL;
CREATE TABLE telegram_inbox (
	seq INTEGER PRIMARY KEY AUTOINCREMENT,
	bot INTEGER NOT NULL,
	update_id INTEGER NOT NULL,
	mark TEXT NOT NULL,
	chat TEXT NOT NULL,
	stage TEXT NOT NULL,
	touched INTEGER NOT NULL,
	job TEXT,
	UNIQUE (bot, update_id, mark)
) STRICT;
CREATE INDEX telegram_inbox_stage ON telegram_inbox (stage, touched);
`}}
