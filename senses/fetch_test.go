package senses

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"strings"
	"testing"

	"github.com/oa/oa/agent/tool"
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

func TestARedirectReachesNoOtherPrivateHost(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") }))
	defer other.Close()
	mux := http.NewServeMux()
	mux.Handle("/away", http.RedirectHandler(other.URL, http.StatusFound))
	mux.Handle("/near", http.RedirectHandler("/a.wav", http.StatusFound))
	mux.Handle("/loop", http.RedirectHandler("/loop", http.StatusFound))
	mux.HandleFunc("/a.wav", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "RIFF") })
	server := httptest.NewServer(mux)
	defer server.Close()
	for path, want := range map[string]string{"/away": "private address", "/loop": "10 times", "/near": ""} {
		address, _ := parseURL(server.URL + path)
		_, err := fetch(t.Context(), server.Client(), address, t.TempDir(), 100)
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v", path, err)
		}
	}
	for text, want := range map[string]bool{"192.168.1.1": true, "::ffff:10.0.0.1": true, "fe80::1": true, "100.64.0.1": true, "203.0.113.1": false} {
		if isPrivate(netip.MustParseAddr(text)) != want {
			t.Errorf("%s: private is not %t", text, want)
		}
	}
}

func TestTheGateIsToldTheHost(t *testing.T) {
	args := urlArgs{URL: "https://a.test@b.test:8443/a.wav"}
	if access, err := args.Access(&tool.Env{}); err != nil || access.Host != "b.test:8443" {
		t.Errorf("got %+v, %v", access, err)
	}
}
