package browser

import (
	"errors"
	"time"

	"github.com/oa/oa/internal/config"
)

var (
	headless = config.Bool("browser.headless", true, "Keep the browser's windows out of sight.")
	program  = config.String("browser.path", "", "The Chrome, Chromium, Edge or Brave to use. Empty means the first that is found.").HomeOnly()
	profile  = config.String("browser.profile", "", "A profile folder of your own to browse in, when you ask in person. Empty gives each conversation a blank one.").HomeOnly()
	idleTime = config.Duration("browser.idle", 10*time.Minute, "How long a conversation's pages stay open unused.").Check(positive)

	actionTimeout = config.Duration("browser.actionTimeout", 5*time.Second, "How long an action waits for its element.").Check(positive)
	loadTimeout   = config.Duration("browser.loadTimeout", 30*time.Second, "How long a page or a download may take.").Check(positive)

	maxContexts = config.Int("browser.maxContexts", 6, 1, "How many conversations may have pages open at once. The one unused for longest gives way.").HomeOnly()
	keepSignIns = config.Duration("browser.keepSignIns", 7*24*time.Hour, "How long a conversation's cookies and local storage are kept after its last use. 0 saves none.").HomeOnly()
)

func positive(d time.Duration) error {
	if d <= 0 {
		return errors.New("must be longer than 0")
	}
	return nil
}
