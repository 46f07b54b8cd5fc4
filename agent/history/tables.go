package history

import "github.com/oa/oa/internal/store"

// Tables is the history's share of the store.
var Tables = store.Tables{Part: "history", Steps: []string{`
CREATE TABLE sessions (
	id       TEXT PRIMARY KEY,
	project  TEXT NOT NULL,
	origin   TEXT NOT NULL,
	title    TEXT NOT NULL,
	created  INTEGER NOT NULL,
	planning INTEGER NOT NULL DEFAULT 0,
	prefix   TEXT NOT NULL DEFAULT '{}',
	trim     TEXT NOT NULL DEFAULT '{}'
) STRICT;
CREATE INDEX sessions_by_project ON sessions (project);

CREATE TABLE turns (
	id      INTEGER PRIMARY KEY,
	session TEXT NOT NULL REFERENCES sessions,
	started INTEGER NOT NULL,
	status  TEXT NOT NULL,
	seen    INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX turns_by_session ON turns (session);

CREATE TABLE entries (
	id      INTEGER PRIMARY KEY,
	session TEXT NOT NULL REFERENCES sessions,
	parent  INTEGER NOT NULL,
	time    INTEGER NOT NULL,
	body    TEXT NOT NULL
) STRICT;
CREATE INDEX entries_by_session ON entries (session);

CREATE TABLE inbox (
	id      INTEGER PRIMARY KEY AUTOINCREMENT,
	session TEXT NOT NULL REFERENCES sessions,
	body    TEXT NOT NULL
) STRICT;

CREATE TABLE begun_calls (
	reply INTEGER NOT NULL REFERENCES entries,
	call  TEXT NOT NULL,
	PRIMARY KEY (reply, call)
) STRICT, WITHOUT ROWID;

CREATE TABLE archive (
	id      INTEGER PRIMARY KEY,
	session TEXT NOT NULL,
	text    BLOB NOT NULL
) STRICT;
`, `ALTER TABLE sessions ADD COLUMN left_files TEXT NOT NULL DEFAULT '[]'`,
	`ALTER TABLE sessions ADD COLUMN folder TEXT NOT NULL DEFAULT ''`, `
-- A compaction holds on every branch that passes through its entry.
CREATE TABLE compactions (
	id      INTEGER PRIMARY KEY,
	session TEXT NOT NULL REFERENCES sessions,
	entry   INTEGER NOT NULL REFERENCES entries,
	state   TEXT NOT NULL
) STRICT;
CREATE INDEX compactions_by_session ON compactions (session);
INSERT INTO compactions (session, entry, state)
	SELECT id, (SELECT max(id) FROM entries WHERE session = s.id), trim FROM sessions s WHERE trim != '{}';
ALTER TABLE sessions DROP COLUMN trim;

-- The branch in use ends at head, until an entry newer than head_after is added: then it ends at the newest.
ALTER TABLE sessions ADD COLUMN head INTEGER NOT NULL DEFAULT 0;
ALTER TABLE sessions ADD COLUMN head_after INTEGER NOT NULL DEFAULT 0;
ALTER TABLE entries ADD COLUMN turn INTEGER NOT NULL DEFAULT 0;

CREATE TABLE events (
	id    INTEGER PRIMARY KEY,
	turn  INTEGER NOT NULL REFERENCES turns,
	lines BLOB NOT NULL
) STRICT;
CREATE INDEX events_by_turn ON events (turn);
`, `
ALTER TABLE turns ADD COLUMN planning INTEGER NOT NULL DEFAULT 0;
ALTER TABLE inbox ADD COLUMN turn INTEGER NOT NULL DEFAULT 0;
`, `
ALTER TABLE sessions ADD COLUMN overrides TEXT NOT NULL DEFAULT '{}';
ALTER TABLE sessions ADD COLUMN plan TEXT NOT NULL DEFAULT '';
`, `
ALTER TABLE sessions ADD COLUMN chat TEXT NOT NULL DEFAULT '';
ALTER TABLE sessions ADD COLUMN label TEXT NOT NULL DEFAULT '';
ALTER TABLE turns ADD COLUMN takes_up INTEGER NOT NULL DEFAULT 0;
ALTER TABLE turns ADD COLUMN error TEXT NOT NULL DEFAULT '';
ALTER TABLE begun_calls ADD COLUMN name TEXT NOT NULL DEFAULT '';

-- A sender that cannot see its message arrive gives it a key, and asks by that after a crash.
CREATE TABLE message_keys (
	id   INTEGER PRIMARY KEY,
	key  TEXT NOT NULL UNIQUE,
	turn INTEGER NOT NULL REFERENCES turns
) STRICT;
CREATE INDEX message_keys_by_turn ON message_keys (turn);

-- What such a sender is to be told. An answer may be put together from several entries, of which this is the last.
CREATE TABLE answers (
	entry INTEGER PRIMARY KEY REFERENCES entries,
	turn  INTEGER NOT NULL REFERENCES turns,
	text  TEXT NOT NULL
) STRICT;
CREATE INDEX answers_by_turn ON answers (turn);
`, `
-- A key outlives its conversation, or a sender that asks late would take its message for unsent and have it run twice.
CREATE TABLE spent_keys (key TEXT PRIMARY KEY, session TEXT NOT NULL, complete INTEGER NOT NULL) STRICT, WITHOUT ROWID;
`}}
