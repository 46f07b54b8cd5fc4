package ledger

import (
	"database/sql"
	"errors"

	"github.com/oa/oa/internal/store"
)

// The session is "" for a question that was asked outside any conversation.
var tables = store.Tables{Part: "ledger", Steps: []string{`
CREATE TABLE ledger_spending (
	session   TEXT NOT NULL,
	host      TEXT NOT NULL,
	model     TEXT NOT NULL,
	source    TEXT NOT NULL,
	counted   INTEGER NOT NULL,
	requests  INTEGER NOT NULL,
	estimated INTEGER NOT NULL,
	input     INTEGER NOT NULL,
	cached    INTEGER NOT NULL,
	output    INTEGER NOT NULL,
	cost      REAL NOT NULL,
	last      INTEGER NOT NULL,
	PRIMARY KEY (session, host, model, source, counted)
) STRICT, WITHOUT ROWID;

CREATE TABLE ledger_tools (
	session TEXT NOT NULL,
	tool    TEXT NOT NULL,
	calls   INTEGER NOT NULL,
	failed  INTEGER NOT NULL,
	PRIMARY KEY (session, tool)
) STRICT, WITHOUT ROWID;

CREATE TABLE ledger_work (
	session    TEXT PRIMARY KEY,
	turns      INTEGER NOT NULL,
	rounds     INTEGER NOT NULL,
	working_ns INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
`}}

// write adds an account to what the store has for a conversation.
func write(db *store.DB, session string, a *account) error {
	return db.Write(store.Committed, func(tx *sql.Tx) error {
		var failure error
		exec := func(statement string, args ...any) {
			if failure == nil {
				_, failure = tx.Exec(statement, args...)
			}
		}
		for _, s := range a.spent {
			exec(`INSERT INTO ledger_spending VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
				requests = requests + excluded.requests, estimated = estimated + excluded.estimated, input = input + excluded.input,
				cached = cached + excluded.cached, output = output + excluded.output, cost = cost + excluded.cost, last = excluded.last`,
				session, s.host, s.model, s.source, s.counted, s.requests, s.estimated, s.input, s.cached, s.output, s.cost, s.last)
		}
		for _, u := range a.tools {
			exec(`INSERT INTO ledger_tools VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET calls = calls + excluded.calls, failed = failed + excluded.failed`,
				session, u.name, u.calls, u.failed)
		}
		exec(`INSERT INTO ledger_work VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET
			turns = turns + excluded.turns, rounds = rounds + excluded.rounds, working_ns = working_ns + excluded.working_ns`,
			session, a.turns, a.rounds, a.working)
		return failure
	})
}

// read returns what the store has for one conversation, or for all.
func read(db *store.DB, session string, all bool) (a account, err error) {
	which := " WHERE session = ?"
	if all {
		which, session = " WHERE session >= ?", ""
	}
	err = errors.Join(
		db.Each(func(rows *sql.Rows) error {
			var s spending
			err := rows.Scan(&s.host, &s.model, &s.source, &s.counted, &s.requests, &s.estimated, &s.input, &s.cached, &s.output, &s.cost, &s.last)
			a.spend(s)
			return err
		}, `SELECT host, model, source, counted, requests, estimated, input, cached, output, cost, last FROM ledger_spending`+which, session),
		db.Each(func(rows *sql.Rows) error {
			var u toolUse
			err := rows.Scan(&u.name, &u.calls, &u.failed)
			a.use(u)
			return err
		}, `SELECT tool, calls, failed FROM ledger_tools`+which, session),
		db.Each(func(rows *sql.Rows) error {
			var work account
			err := rows.Scan(&work.turns, &work.rounds, &work.working)
			a.add(work)
			return err
		}, `SELECT turns, rounds, working_ns FROM ledger_work`+which, session))
	return a, err
}
