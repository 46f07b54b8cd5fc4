package access

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
)

// SetAdmin saves the admin's id.
func SetAdmin(c *feature.Caller, user int64) error {
	if err := overridden(c, AdminKey.Name()); err != nil && RulesOf(c.Settings).Admin != user {
		return err
	}
	return c.Schema.Set(c.Home.Target(), AdminKey.Name(), spell(user))
}

// Allow serves entries, as ParseEntry returns them, from now on.
func Allow(c *feature.Caller, entries ...string) error {
	return changeLists(c, func(allow, deny List) (List, List) {
		for _, entry := range entries {
			allow, deny = allow.with(entry), deny.without(entry)
		}
		return allow, deny
	})
}

// Deny ends the service of entries, also where a group or Everyone would cover them. Denying Everyone leaves those who are named.
func Deny(c *feature.Caller, entries ...string) error {
	return changeLists(c, func(allow, deny List) (List, List) {
		for _, entry := range entries {
			if allow = allow.without(entry); entry != Everyone {
				deny = deny.with(entry)
			}
		}
		return allow, deny
	})
}

// changing makes the reading and saving of the lists one step, since chats and commands change them side by side.
var changing sync.Mutex

func changeLists(c *feature.Caller, change func(allow, deny List) (List, List)) error {
	changing.Lock()
	defer changing.Unlock()
	c, err := c.Refreshed()
	if err != nil {
		return err
	}
	old := RulesOf(c.Settings)
	allow, deny := change(old.Allow, old.Deny)
	type edit struct {
		key      string
		old, new List
	}
	// Denials are saved first, so that a crash between the two serves nobody who was denied both before and after.
	edits := slices.DeleteFunc([]edit{{DenyKey.Name(), old.Deny, deny}, {AllowKey.Name(), old.Allow, allow}},
		func(e edit) bool { return slices.Equal(e.old, e.new) })
	for _, e := range edits {
		if err := overridden(c, e.key); err != nil {
			return err
		}
	}
	for _, e := range edits {
		if len(e.new) == 0 {
			err = c.Schema.Unset(c.Home.Target(), e.key)
		} else {
			err = c.Schema.Set(c.Home.Target(), e.key, `["`+strings.Join(e.new, `", "`)+`"]`)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// overridden fails when saving a key would change nothing. To say "denied" and go on serving would be worse than to refuse.
func overridden(c *feature.Caller, key string) error {
	item, err := c.Settings.Lookup(key)
	if err != nil || item.Source.Layer <= config.FromHome {
		return err
	}
	return fmt.Errorf("%s is set by %s, which overrides what is saved; unset it, run `oa \"/telegram start\"`, and try again", key, config.VariableName(key))
}
