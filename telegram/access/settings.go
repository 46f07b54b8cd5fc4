package access

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/oa/oa/internal/config"
)

// The keys that say who is served.
var (
	AdminKey = config.JSON("telegram.admin", User(0), "The numeric id of the Telegram user who gets the full assistant.").HomeOnly()
	AllowKey = config.JSON[List]("telegram.allow", nil, "Who else is served on Telegram, with the web only: user ids, group ids or `everyone`.").HomeOnly()
	DenyKey  = config.JSON[List]("telegram.deny", nil, "User and group ids that are not served, whatever telegram.allow says.").Check(onlyIDs).HomeOnly()
)

func onlyIDs(denied List) error {
	if slices.Contains(denied, Everyone) {
		return errors.New("give user and group ids; to stop serving everyone, take that word out of telegram.allow")
	}
	return nil
}

var (
	messagesPerMinute  = config.Int("telegram.messagesPerMinute", 10, 0, "Messages a minute that are answered for each user but the admin; 0 for no limit.").HomeOnly()
	tokensPerDay       = config.Int("telegram.tokensPerDay", 200_000, 0, "Tokens a day for each user but the admin; 0 for no limit.").HomeOnly()
	publicTokensPerDay = config.Int("telegram.publicTokensPerDay", 2_000_000, 0, "Tokens a day for all users but the admin together; 0 for no limit.").HomeOnly()
)

// Settings lists the package's keys.
func Settings() []config.Setting {
	return []config.Setting{AdminKey, AllowKey, DenyKey, messagesPerMinute, tokensPerDay, publicTokensPerDay}
}

// A User is a person's id, or 0 for nobody. In a file it may be a number or text.
type User int64

// UnmarshalJSON refuses what ParseUser does.
func (u *User) UnmarshalJSON(raw []byte) error {
	text := strings.Trim(string(raw), `"`)
	if text == "" || text == "0" {
		*u = 0
		return nil
	}
	id, err := ParseUser(text)
	*u = User(id)
	return err
}

// Everyone stands in a List for all users and groups.
const Everyone = "everyone"

// A List holds ids in their plain spelling, and perhaps Everyone. In a file it may be a list of numbers or texts, or one text with commas.
type List []string

// UnmarshalJSON refuses what ParseEntry does.
func (l *List) UnmarshalJSON(raw []byte) error {
	var items []json.RawMessage
	if json.Unmarshal(raw, &items) != nil {
		items = []json.RawMessage{raw}
	}
	*l = List{}
	for _, item := range items {
		for _, word := range strings.FieldsFunc(strings.Trim(string(item), `"`), func(r rune) bool { return r == ',' || r == ' ' }) {
			entry, err := ParseEntry(word)
			if err != nil {
				return err
			}
			*l = l.with(entry)
		}
	}
	return nil
}

func (l List) has(id int64) bool { return slices.Contains(l, spell(id)) }

func (l List) with(entry string) List {
	if slices.Contains(l, entry) {
		return l
	}
	return append(slices.Clip(l), entry)
}

func (l List) without(entry string) List {
	return slices.DeleteFunc(slices.Clone(l), func(other string) bool { return other == entry })
}

func spell(id int64) string { return strconv.FormatInt(id, 10) }

// shared reports whether Telegram gives an id to many senders: anonymous admins, channels, and linked channels' posts.
func shared(id int64) bool { return id == 1087968824 || id == 136817688 || id == 777000 }

// ParseUser reads a person's id.
func ParseUser(text string) (int64, error) {
	id, err := parseID(text)
	if err == nil && id < 0 {
		return 0, fmt.Errorf("%d is a group, and the admin must be a person; `/telegram pair` finds your id", id)
	}
	return id, err
}

// ParseEntry reads an entry of a List: a user's id, a group's, which is negative, or Everyone.
func ParseEntry(text string) (string, error) {
	if strings.EqualFold(text, Everyone) {
		return Everyone, nil
	}
	id, err := parseID(text)
	return spell(id), err
}

func parseID(text string) (int64, error) {
	// A phone's keyboard makes a dash of the minus, and a plus begins a phone number.
	id, err := strconv.ParseInt(strings.NewReplacer("−", "-", "–", "-", "—", "-").Replace(text), 10, 64)
	switch {
	case strings.Contains(text, ":"):
		// It is not quoted, since it may well be the token.
		return 0, errors.New("an id is a plain number, and that looks like the bot's token, which goes after `/telegram --key`")
	case err != nil || id == 0 || strings.HasPrefix(text, "+"):
		return 0, fmt.Errorf("%.40q is no numeric Telegram id, and a name or phone number cannot stand for one; "+
			"`/telegram status` shows the id of an account that has written to the running bot", text)
	case shared(id):
		return 0, fmt.Errorf("%d is the id that Telegram gives to all channels or anonymous admins alike; use a person's own", id)
	}
	return id, nil
}
