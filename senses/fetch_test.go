package senses

import (
	"cmp"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/netenv/nettest"
)

func TestADownloadThatIsNoRecordingSaysWhyAndLeavesNothing(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/page":
			_, _ = io.WriteString(w, "<html><body>")
		case "/cut":
			w.Header().Set("Content-Length", "90")
			_, _ = io.WriteString(w, "RIFF")
		case "/endless":
			for err := error(nil); err == nil; {
				_, err = io.WriteString(w, "ID3")
			}
		case "/local":
			http.Redirect(w, r, "file:///a.wav", http.StatusFound)
		default:
			http.NotFound(w, r)
		}
	}))
	defer server.Close()
	dir := t.TempDir()
	for path, want := range map[string]string{"/page": "web page", "/cut": "broke off", "/endless": "over 100 B", "/gone": "404", "/local": "scheme"} {
		address, _ := parseURL(server.URL + path + "?signature=private")
		_, err := fetch(t.Context(), server.Client(), address, dir, 100)
		if left, _ := os.ReadDir(dir); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "private") || len(left) > 0 {
			t.Errorf("%s gives %v, and leaves %v", path, err, left)
		}
	}
	for _, text := range []string{"file:///a.wav", "a.wav", "http://", "concat:a|b"} {
		if _, err := parseURL(text); err == nil {
			t.Errorf("%q is taken for a URL", text)
		}
	}
}

func TestADownloadReachesAPrivateHostOnlyIfItWasNamedAndMayBe(t *testing.T) {
	world := nettest.New(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if to := r.URL.Query().Get("to"); r.URL.Path == "/loop" || to != "" {
			http.Redirect(w, r, cmp.Or(to, "/loop"), http.StatusFound)
		}
	}))
	world.Name("nas.test", "10.0.0.1")
	world.Name("public.test", "203.0.113.1")
	for _, c := range []struct {
		env       tool.Env
		url, want string
	}{
		{tool.Env{}, "http://nas.test/?to=/a.wav", ""},
		{tool.Env{}, "http://nas.test/loop", "10 times"},
		{tool.Env{}, "http://public.test/?to=http://nas.test/", "private address"},
		{tool.Env{PublicOnly: true}, "http://public.test/", ""},
		{tool.Env{PublicOnly: true}, "http://nas.test/", "private address"},
		{tool.Env{Stranger: func(string) bool { return true }}, "http://nas.test/", "private address"},
	} {
		address, _ := parseURL(c.url)
		_, err := fetch(t.Context(), guarded(func(string) string { return "" }, world.Network(), &c.env, address), address, t.TempDir(), 100)
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s gives %v", c.url, err)
		}
	}
}

func TestTheGateIsToldTheHost(t *testing.T) {
	args := urlArgs{URL: "https://a.test@b.test:8443/a.wav"}
	if access, err := args.Access(&tool.Env{}); err != nil || access.Host != "b.test:8443" {
		t.Errorf("got %+v, %v", access, err)
	}
}
