package chats

import "github.com/oa/oa/telegram/botapi"

// AdminsPlace is PlaceOf for what only the owner may read. It finds a chat only if that is the present admin's own.
func (c *Chats) AdminsPlace(chat string) (at botapi.Place, ok bool, err error) {
	found, err := c.stored(`name = ? AND admin AND chat = ?`, chat, c.cfg.Access.Admin())
	if err != nil || len(found) == 0 {
		return botapi.Place{}, false, err
	}
	return found[0].place, true, nil
}
