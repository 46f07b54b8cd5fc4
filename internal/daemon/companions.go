package daemon

import (
	"github.com/oa/oa/agent/character"
	"github.com/oa/oa/agent/ledger"
	"github.com/oa/oa/agent/mood"
)

func (f *features) addCharacter() {
	f.ledger = new(ledger.Ledger)
	f.add(f.ledger, new(character.Character), new(mood.Keeper))
}

// connectCharacter lends the companions what only the daemon has. The store and the features have started.
func (*daemon) connectCharacter() {}
