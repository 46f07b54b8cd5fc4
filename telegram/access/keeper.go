package access

import (
	"fmt"
	"log"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/telegram/botapi"
	"github.com/oa/oa/telegram/desk"
)

// Tables are the package's share of the schema.
var Tables = store.Tables{Part: "telegram-access", Steps: []string{`
	CREATE TABLE telegram_pairing (bot INTEGER PRIMARY KEY, code TEXT NOT NULL, expires INTEGER NOT NULL);
	CREATE TABLE telegram_guesses (
		bot INTEGER NOT NULL REFERENCES telegram_pairing ON DELETE CASCADE, user INTEGER NOT NULL, misses INTEGER NOT NULL,
		PRIMARY KEY (bot, user));
	CREATE TABLE telegram_strangers (
		bot INTEGER NOT NULL, user INTEGER NOT NULL, chat INTEGER NOT NULL, name TEXT NOT NULL, title TEXT NOT NULL, seen INTEGER NOT NULL,
		PRIMARY KEY (bot, user, chat));
	CREATE TABLE telegram_admitted (
		bot INTEGER NOT NULL, user INTEGER NOT NULL, chat INTEGER NOT NULL, message INTEGER NOT NULL, sent INTEGER NOT NULL,
		PRIMARY KEY (bot, user, chat, message));
	CREATE TABLE telegram_usage (
		bot INTEGER NOT NULL, user INTEGER NOT NULL, day TEXT NOT NULL, tokens INTEGER NOT NULL DEFAULT 0,
		told_of_tokens INTEGER NOT NULL DEFAULT 0, told_of_rate INTEGER NOT NULL DEFAULT 0,
		PRIMARY KEY (bot, day, user));`}}

// A Keeper applies the rules for one bot. All that it knows is in the settings or the store, so it is cheap to make,
// and safe for concurrent use.
type Keeper struct {
	// Paired, if it is set before the keeper is used, is called when a code has made someone the admin.
	Paired func()

	db    *store.DB
	bot   int64
	owner func() (*feature.Caller, error)
	me    atomic.Pointer[botapi.User]
}

// New returns the keeper of a bot. owner gives the settings as they are now; while it fails, nobody is served.
func New(db *store.DB, bot botapi.User, owner func() (*feature.Caller, error)) *Keeper {
	k := &Keeper{db: db, bot: bot.ID, owner: owner}
	k.Introduce(bot)
	return k
}

// Introduce tells the keeper what the bot is called now.
func (k *Keeper) Introduce(bot botapi.User) { k.me.Store(&bot) }

// Rules returns who is served now.
func (k *Keeper) Rules() Rules {
	c, err := k.owner()
	if err != nil {
		return Rules{}
	}
	return RulesOf(c.Settings)
}

// Admin returns the admin's id, which is also that of their private chat, or 0.
func (k *Keeper) Admin() int64 { return k.Rules().Admin }

// Judge returns the rank of a message's sender, or "" if they are not served. For a forward it is the forwarder's.
func (k *Keeper) Judge(m *botapi.Message) desk.Rank { return k.Rules().Rank(person(m), m.Chat) }

// JudgePress returns the rank of whoever pressed a button, in the chat that shows it.
func (k *Keeper) JudgePress(q *botapi.CallbackQuery) desk.Rank {
	if q.From.IsBot || q.Message == nil {
		return ""
	}
	return k.Rules().Rank(q.From.ID, q.Message.Chat)
}

// Intercept deals with the messages that are about access itself: a pairing code, and the admin's `/telegram allow` or
// `/telegram deny` in a group. It also notes who is turned away. Every new message goes through it first.
// When handled is set, nothing more is to be done but to send reply, which is plain text, if there is one.
func (k *Keeper) Intercept(m *botapi.Message) (reply string, handled bool, err error) {
	c, err := k.owner()
	if err != nil {
		return "", false, err
	}
	rank := RulesOf(c.Settings).Rank(person(m), m.Chat)
	switch {
	case rank == desk.AdminInGroup:
		if reply = k.openGroup(c, m); reply != "" {
			// The group may have no chat yet that would know its title.
			err = k.noteSender(m)
		}
	case private(m.Chat) && rank != desk.Admin:
		reply, err = k.pair(c, m, rank != "")
	}
	if rank == "" && err == nil {
		err = k.noteStranger(m)
	}
	return reply, reply != "", err
}

// openGroup answers `/telegram allow` and `/telegram deny`, by which the admin need not know a group's id.
// The group reads along, so the answer names no file.
func (k *Keeper) openGroup(c *feature.Caller, m *botapi.Message) string {
	text, _ := k.Address(m)
	words := strings.Fields(strings.ToLower(text))
	if !ownWords(m) || len(words) != 2 || words[0] != "/telegram" {
		return ""
	}
	var err error
	var done string
	switch words[1] {
	case "allow":
		done, err = "Everyone in this group is served now, with the web only.", Allow(c, spell(m.Chat.ID))
		if advice := PrivacyAdvice(*k.me.Load()); advice != "" {
			done += "\n" + advice
		}
	case "deny":
		done, err = "Only the admin is served in this group now.", Deny(c, spell(m.Chat.ID))
	default:
		return ""
	}
	if err != nil {
		return fmt.Sprintf("That could not be done. To see why, send /telegram %s %d in our private chat.", words[1], m.Chat.ID)
	}
	return done
}

// PrivacyAdvice says what a bot in privacy mode misses in groups, and is "" for any other.
func PrivacyAdvice(bot botapi.User) string {
	if bot.ReadsAll || bot.Username == "" {
		return ""
	}
	return "The bot is in privacy mode, so in groups Telegram may pass on only its commands and replies to it, and no @mention. " +
		"Send /setprivacy to @BotFather, choose Disable, and add the bot to the group again."
}

// Migrate carries what the settings say of a group over to the id that it has as a supergroup. Doing so twice is harmless.
// Lists that cannot be saved stay as they are: that would not mend by itself, and every later update waits behind this one.
func (k *Keeper) Migrate(from, to int64) error {
	c, err := k.owner()
	if err != nil || from >= 0 || to >= 0 {
		return err
	}
	move := func(l List) List {
		if i := slices.Index(l, spell(from)); i >= 0 {
			return l.without(l[i]).with(spell(to))
		}
		return l
	}
	if err := changeLists(c, func(allow, deny List) (List, List) { return move(allow), move(deny) }); err != nil {
		log.Printf("telegram: group %d has become %d; change its id in telegram.allow or telegram.deny: %v", from, to, err)
	}
	return nil
}
