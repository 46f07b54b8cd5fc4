package vision

import (
	"fmt"
	"strings"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/secrets"
)

const keyVariable = "MOONDREAM_API_KEY"

// selectsCloud ignores the scheme, so that a slip there cannot send the key or a picture in the clear.
func selectsCloud(c *feature.Caller, server string) bool {
	_, chosen, _ := strings.Cut(rootOf(server), "://")
	_, cloud, _ := strings.Cut(rootOf(cloudURL.Get(c.Settings)), "://")
	return server == cloudName || chosen != "" && chosen == cloud
}

// openCloud takes the caller's key, which it keeps for work with no client, or else the one that was kept.
func openCloud(c *feature.Caller) (_ eye, err error) {
	base, store := rootOf(cloudURL.Get(c.Settings))+"/v1", secrets.NewStore(c.Home)
	key := strings.TrimSpace(c.Getenv(keyVariable))
	if key == "" {
		key, err = store.Key(base, nil)
	} else if err = store.RememberKey(base, "$"+keyVariable); err == nil {
		err = store.Remember([]string{keyVariable + "=" + key})
	}
	switch {
	case err != nil:
		return nil, err
	case key == "":
		return nil, fmt.Errorf("%s selects Moondream's cloud, which needs a key; export it as %s", serverURL.Name(), keyVariable)
	}
	return &moondream{base: base, key: key, client: webClient(c)}, nil
}
