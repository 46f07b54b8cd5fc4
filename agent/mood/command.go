package mood

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/oa/oa/internal/feature"
)

func (k *Keeper) command(_ context.Context, c *feature.Caller, text string) (string, error) {
	args, err := feature.ParseArgs(text)
	if err != nil {
		return "", err
	}
	switch word := strings.ToLower(strings.Join(args.Words, " ")); word {
	case "":
		return k.describe(c), nil
	case "on", "off":
		if err := c.Schema.Set(c.Target(args.Local), enabled.Name(), fmt.Sprint(word == "on")); err != nil {
			return "", err
		}
		return c.Report(enabled.Name(), args.Local, "The mood is now "+word+"."), nil
	default:
		return "", feature.Usagef("/mood takes on or off, not %q", word)
	}
}

func (k *Keeper) describe(c *feature.Caller) string {
	if !enabled.Get(c.Settings) {
		return fmt.Sprintf("The mood is off (%s). `/mood on` switches it on.", enabled.Source(c.Settings))
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	m := k.stateOf(c.Session).shown(time.Now())
	return fmt.Sprintf("%s %s: valence %+.2f, arousal %.2f", m.Emoji, m.Word, m.Valence, m.Arousal)
}
