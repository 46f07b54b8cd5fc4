package netenv

import (
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

type env map[string]string

func (e env) get(name string) string { return e[name] }

func fetch(e env, url string) (string, error) {
	client := Client(e.get)
	defer client.CloseIdleConnections()
	resp, err := client.Get(url)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	return string(body), err
}

func TestProxyChoice(t *testing.T) {
	t.Setenv("HTTP_PROXY", "http://process.test:1")
	everything := env{"ALL_PROXY": "socks5://all.test:1"}
	for _, c := range []struct {
		env       env
		url, want string
	}{
		{nil, "http://a.test", ""},
		{env{"http_proxy": "p.test:1"}, "http://a.test", "http://p.test:1"},
		{env{"http_proxy": "p.test:1"}, "https://a.test", ""},
		{env{"HTTPS_PROXY": "p.test:1", "all_proxy": "q.test:1"}, "https://a.test", "http://p.test:1"},
		{env{"HTTPS_PROXY": "p.test:1", "no_proxy": ".a.test"}, "https://b.a.test", ""},
		{everything, "https://a.test", "socks5://all.test:1"},
		{everything, "http://LOCALHOST:1", ""},
		{everything, "http://127.0.0.2:1", ""},
		{everything, "http://[::1]:1", ""},
		{everything, "http://0.0.0.0:1", ""},
	} {
		proxy, err := proxyFunc(c.env.get)(httptest.NewRequest(http.MethodGet, c.url, nil))
		got := ""
		if proxy != nil {
			got = proxy.String()
		}
		if err != nil || got != c.want {
			t.Errorf("%v, %s: proxy = %q, %v; want %q", c.env, c.url, got, err, c.want)
		}
	}
}

func TestRequestGoesThroughProxy(t *testing.T) {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, r.URL.Host)
	}))
	defer proxy.Close()
	if got, err := fetch(env{"HTTP_PROXY": proxy.URL}, "http://far.test/"); got != "far.test" {
		t.Errorf("proxy saw %q, %v", got, err)
	}
}

func TestExtraAuthorities(t *testing.T) {
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	dir := t.TempDir()
	file := filepath.Join(dir, "ca.pem")
	if err := os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, e := range []env{
		{"SSL_CERT_FILE": file}, {"SSL_CERT_DIR": dir}, {"REQUESTS_CA_BUNDLE": file},
		{"CURL_CA_BUNDLE": file, "SSL_CERT_FILE": file + ".gone"},
	} {
		if _, err := fetch(e, server.URL); err != nil {
			t.Errorf("%v: %v", e, err)
		}
	}
	if _, err := fetch(nil, server.URL); err == nil || !strings.Contains(err.Error(), "set SSL_CERT_FILE") {
		t.Errorf("unknown authority: %v", err)
	}
	if _, err := fetch(env{"CURL_CA_BUNDLE": file + ".gone"}, server.URL); err == nil || !strings.Contains(err.Error(), "CURL_CA_BUNDLE must name") {
		t.Errorf("stale variable: %v", err)
	}
}

func TestRelevantNamesWhatClientReads(t *testing.T) {
	Client(func(name string) string {
		if !Relevant(name) {
			t.Errorf("%s is read but not relevant", name)
		}
		return ""
	})
	if Relevant("PATH") {
		t.Error("PATH is relevant")
	}
}
