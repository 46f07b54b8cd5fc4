package telegram

import (
	"path/filepath"
	"time"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/config/statefile"
	"github.com/oa/oa/telegram/botapi"
)

// A record is what the bridge knows of itself between runs. It is a file so that `oa doctor` can read it, and holds no secret.
type record struct {
	On bool `json:"on"`
	// Started is when it was last switched on at the computer.
	Started time.Time `json:"started,omitzero"`
	// Server is the address that a variable gave whoever switched the bridge on. A doctor's shell may not have it.
	Server string `json:"server,omitempty"`
	// Bot is whom the token with this Fingerprint stood for when Telegram was last asked. It lets the bridge start offline.
	Bot         botapi.User `json:"bot,omitzero"`
	Fingerprint string      `json:"fingerprint,omitempty"`
	// Menu is the chat that was given the admin's menu.
	Menu int64 `json:"menu,omitempty"`
}

func recordPath(home config.Home) string { return filepath.Join(home.Dir, "telegram", "bridge.json") }

func readRecord(home config.Home) (record, error) {
	return statefile.ReadJSON[record](recordPath(home))
}

func (s *Service) changeRecord(change func(*record)) error {
	return statefile.UpdateJSON(recordPath(s.host.Home), func(r *record) error {
		change(r)
		return nil
	})
}

// meet records whom a token stands for.
func (s *Service) meet(r route, bot botapi.User) error {
	return s.changeRecord(func(kept *record) { kept.Bot, kept.Fingerprint = bot, r.fingerprint() })
}

// botOf returns what is known of a route's bot without asking: perhaps only its id, perhaps nothing.
func (s *Service) botOf(r route) (bot botapi.User, met bool) {
	if kept, err := readRecord(s.host.Home); err == nil && kept.Fingerprint == r.fingerprint() {
		return kept.Bot, true
	}
	bot.ID, _ = botapi.BotID(r.token)
	return bot, false
}
