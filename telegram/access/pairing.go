package access

import (
	"crypto/rand"
	"crypto/subtle"
	"database/sql"
	"errors"
	"fmt"
	"math/big"
	"strings"
	"time"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/telegram/botapi"
)

// CodeLife is how long a pairing code counts.
const CodeLife = 10 * time.Minute

// One stranger cannot use up the owner's guesses, and any number of them have one chance in five million.
const (
	codeDigits   = 8
	guessesEach  = 3
	guessesInAll = 20
)

// NewCode returns a code that makes whoever sends it to the bot the admin. An earlier one no longer counts.
func (k *Keeper) NewCode() (string, error) {
	n, err := rand.Int(rand.Reader, big.NewInt(1e8))
	if err != nil {
		return "", err
	}
	code := fmt.Sprintf("%0*d", codeDigits, n)
	return code, k.db.Write(store.Synced, func(tx *sql.Tx) error {
		if err := k.dropCode(tx); err != nil {
			return err
		}
		_, err := tx.Exec(`INSERT INTO telegram_pairing VALUES (?, ?, ?)`, k.bot, code, time.Now().Add(CodeLife).Unix())
		return err
	})
}

// DropCode ends the pairing, if one is open.
func (k *Keeper) DropCode() error { return k.db.Write(store.Synced, k.dropCode) }

func (k *Keeper) dropCode(tx *sql.Tx) error {
	_, err := tx.Exec(`DELETE FROM telegram_pairing WHERE bot = ?`, k.bot)
	return err
}

// guessIn returns the code in "/start CODE", which the deep link sends, in "/pair CODE", or in the code alone.
func guessIn(text string) string {
	words := strings.Fields(text)
	if len(words) > 1 && (words[0] == "/start" || words[0] == "/pair") {
		words = words[1:]
	}
	guess := strings.ReplaceAll(strings.Join(words, ""), "-", "")
	if len(guess) != codeDigits || strings.Trim(guess, "0123456789") != "" {
		return ""
	}
	return guess
}

// pair answers a guess at the code. A wrong one from a user who is served may be a number like any other, and is left to the model.
func (k *Keeper) pair(c *feature.Caller, m *botapi.Message, served bool) (string, error) {
	text, _ := k.Address(m)
	user, guess := person(m), guessIn(text)
	if user <= 0 || guess == "" || !ownWords(m) {
		return "", nil
	}
	right, refusal, err := k.check(user, guess)
	switch {
	case err != nil, !right && served:
		return "", err
	case !right:
		return refusal, nil
	}
	if SetAdmin(c, user) != nil {
		return fmt.Sprintf("The code is right, but the setting could not be saved. At the computer, run: /telegram --admin %d", user), nil
	}
	if k.Paired != nil {
		k.Paired()
	}
	return "Paired. You are the admin of this assistant: send a task, or /help.", nil
}

// check uses the code up, or counts the miss. Both are synced, so that a crash gives no guess back.
func (k *Keeper) check(user int64, guess string) (right bool, refusal string, err error) {
	err = k.db.Write(store.Synced, func(tx *sql.Tx) error {
		var code string
		var expires int64
		var mine, all int
		err := tx.QueryRow(`SELECT code, expires,
			(SELECT coalesce(sum(misses), 0) FROM telegram_guesses WHERE bot = ?1 AND user = ?2),
			(SELECT coalesce(sum(misses), 0) FROM telegram_guesses WHERE bot = ?1)
			FROM telegram_pairing WHERE bot = ?1`, k.bot, user).Scan(&code, &expires, &mine, &all)
		switch {
		case errors.Is(err, sql.ErrNoRows):
			return nil
		case err != nil, mine >= guessesEach:
			return err
		case time.Now().Unix() >= expires || all >= guessesInAll:
			refusal = "That code no longer counts. For a new one, run /telegram pair at the computer."
			return k.dropCode(tx)
		case subtle.ConstantTimeCompare([]byte(guess), []byte(code)) == 1:
			right = true
			return k.dropCode(tx)
		}
		if refusal = "That is not the code."; mine+1 == guessesEach {
			refusal += " For a new one, run /telegram pair at the computer."
		}
		_, err = tx.Exec(`INSERT INTO telegram_guesses VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET misses = misses + 1`, k.bot, user)
		return err
	})
	return right && err == nil, refusal, err
}
