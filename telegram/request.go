package telegram

import (
	"maps"
	"slices"
	"strings"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/suggest"
	"github.com/oa/oa/telegram/access"
	"github.com/oa/oa/telegram/botapi"
)

// A request is a /telegram command that has been checked, so that a mistake in one part of it saves no other.
type request struct {
	key   string
	admin int64
	verb  verb
	ids   []string
}

func (s *Service) parse(c *feature.Caller, text string) (r request, err error) {
	// A phone's keyboard makes one long dash of two hyphens.
	text = strings.NewReplacer("—key", "--key", "–key", "--key", "—admin", "--admin", "–admin", "--admin").Replace(text)
	args, err := feature.ParseArgs(text, "key", "admin")
	switch {
	case err != nil && strings.Contains(err.Error(), ":"):
		// The unknown option that it quotes may be a token with a space missing.
		return r, feature.Usagef("usage: /telegram %s", usage)
	case err != nil:
		return r, err
	case args.Local:
		return r, feature.Usagef("the Telegram bot is yours and no project's; leave out --local")
	}
	key, hasKey := args.Options["key"]
	if r.key = key; hasKey && key == "" {
		return r, feature.Usagef("--key needs a value: %s", howToGetAKey)
	}
	if admin, ok := args.Options["admin"]; ok {
		if r.admin, err = access.ParseUser(admin); err != nil {
			return r, feature.Usagef("%v. `/telegram pair` needs no id", err)
		}
	}
	if bot, err := botapi.BotID(cleanToken(key)); err == nil && bot == r.admin {
		return r, errAdminIsBot
	}
	if len(args.Words) > 0 {
		if r.verb, r.ids, err = s.parseVerb(args.Words[0], args.Words[1:]); err != nil {
			return r, err
		}
	}
	if c.Spoken && (r.verb.typed || len(args.Options) > 0) {
		return r, feature.Usagef("a voice cannot change the Telegram bot or whom it serves, since anyone could say it; type the command")
	}
	return r, nil
}

func (s *Service) parseVerb(word string, rest []string) (v verb, ids []string, err error) {
	verbs, name := s.verbs(), strings.ToLower(strings.ReplaceAll(word, "_", "-"))
	v, known := verbs[name]
	switch {
	case !known && (strings.Contains(word, ":") || strings.HasPrefix(word, ticketPrefix)):
		return v, nil, feature.Usagef("a token goes after --key, with no space in it: /telegram --key TOKEN")
	case !known:
		return v, nil, feature.Usagef("/telegram has no such word%s; usage: /telegram %s", suggest.Hint(name, slices.Sorted(maps.Keys(verbs))), usage)
	case !v.takesIDs && len(rest) > 0:
		return v, nil, feature.Usagef("/telegram %s takes nothing more", name)
	}
	for id := range strings.FieldsSeq(strings.ReplaceAll(strings.Join(rest, " "), ",", " ")) {
		if id, err = access.ParseEntry(id); err != nil {
			return v, nil, feature.Usagef("%v", err)
		}
		ids = append(ids, id)
	}
	if v.takesIDs && len(ids) == 0 {
		return v, nil, feature.Usagef("say whom: /telegram %s USERID, GROUPID or everyone. `/telegram status` has the ids of those who were turned away", name)
	}
	return v, ids, nil
}
