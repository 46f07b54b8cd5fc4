package remote

import "github.com/oa/oa/internal/store"

// Tables hold the buttons, the outreach that waits, and when the mood was last told. Times are Unix milliseconds.
var Tables = store.Tables{Part: "telegram-remote", Steps: []string{`
CREATE TABLE telegram_keyboards (
	bot INTEGER NOT NULL,
	key TEXT NOT NULL,
	id TEXT NOT NULL UNIQUE,
	kind TEXT NOT NULL,
	state TEXT NOT NULL,
	session TEXT NOT NULL,
	expires INTEGER NOT NULL,
	body TEXT NOT NULL,
	PRIMARY KEY (bot, key)
) STRICT;
CREATE INDEX telegram_keyboards_open ON telegram_keyboards (bot, kind) WHERE state = 'open';
CREATE INDEX telegram_keyboards_expiry ON telegram_keyboards (expires);
CREATE TABLE telegram_held (
	id INTEGER PRIMARY KEY AUTOINCREMENT,
	bot INTEGER NOT NULL,
	kind TEXT NOT NULL,
	at INTEGER NOT NULL,
	text TEXT NOT NULL,
	bounced INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE TABLE telegram_mood (bot INTEGER PRIMARY KEY, told INTEGER NOT NULL) STRICT;
`, `ALTER TABLE telegram_held ADD COLUMN notice TEXT NOT NULL DEFAULT '';`}}
