package access

import (
	"slices"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/telegram/botapi"
	"github.com/oa/oa/telegram/desk"
)

// Rules say who is served. The zero value serves nobody.
type Rules struct {
	Admin       int64
	Allow, Deny List
}

// RulesOf returns the rules that settings hold.
func RulesOf(settings *config.Values) Rules {
	return Rules{Admin: int64(AdminKey.Get(settings)), Allow: AllowKey.Get(settings), Deny: DenyKey.Get(settings)}
}

// Rank returns the rank of a person in a chat.
func (r Rules) Rank(user int64, chat botapi.Chat) desk.Rank {
	switch {
	case user <= 0 || shared(user) || !private(chat) && !group(chat):
		return ""
	case user == r.Admin && private(chat):
		return desk.Admin
	case user == r.Admin:
		return desk.AdminInGroup
	case r.Deny.has(user), group(chat) && r.Deny.has(chat.ID):
		return ""
	case r.Allow.has(user), group(chat) && r.Allow.has(chat.ID), slices.Contains(r.Allow, Everyone):
		return desk.Public
	}
	return ""
}

// OpensGroups reports whether a whole group may be served.
func (r Rules) OpensGroups() bool {
	return slices.ContainsFunc(r.Allow, func(entry string) bool { return entry == Everyone || entry[0] == '-' })
}

// person returns the id of whoever sent a message, or 0 unless that is one person.
func person(m *botapi.Message) int64 {
	if m == nil || m.From == nil || m.From.IsBot || m.SenderChat != nil || shared(m.From.ID) {
		return 0
	}
	return m.From.ID
}

func private(chat botapi.Chat) bool { return chat.Type == "private" }

func group(chat botapi.Chat) bool { return chat.Type == "group" || chat.Type == "supergroup" }
