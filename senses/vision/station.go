package vision

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/oa/oa/internal/netenv"
)

// rootOf returns a server's address without its /v1 and without what could hold a secret, or "" if the text is no address.
func rootOf(text string) string {
	if text = strings.TrimSpace(text); !strings.ContainsAny(text, "./:") {
		return ""
	}
	if !strings.Contains(text, "://") {
		text = "http://" + text
	}
	u, err := url.Parse(text)
	if err != nil || checkURL(text) != nil || u.User != nil {
		return ""
	}
	return u.Scheme + "://" + strings.ToLower(u.Host) + strings.TrimSuffix(strings.TrimRight(u.EscapedPath(), "/"), "/v1")
}

// isStation asks a server what it is. Many programs answer /health, and only one that names itself may be sent pictures unasked.
func isStation(ctx context.Context, client *http.Client, root string, wait time.Duration) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, root+"/health", nil)
	if err != nil {
		return false, err
	}
	resp, err := client.Do(req)
	if err != nil {
		return false, err
	}
	defer resp.Body.Close()
	health, err := io.ReadAll(io.LimitReader(resp.Body, 4096))
	return resp.StatusCode == http.StatusOK && strings.Contains(string(health), `"moondream-station"`), err
}

// findStation returns the root of the first Station among the addresses of this machine, or "". Another gets pictures only when it is named.
func findStation(ctx context.Context, client *http.Client, addresses []string) string {
	var probes sync.WaitGroup
	found := make([]bool, len(addresses))
	for i, address := range addresses {
		if root, err := url.Parse(rootOf(address)); err == nil && netenv.Loopback(root.Hostname()) {
			probes.Go(func() { found[i], _ = isStation(ctx, client, root.String(), time.Second) })
		}
	}
	probes.Wait()
	for i, address := range addresses {
		if found[i] {
			return rootOf(address)
		}
	}
	return ""
}
