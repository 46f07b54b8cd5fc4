package senses

import (
	"context"
	"encoding/binary"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/net/dns/dnsmessage"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/netenv"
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

// resolveLate answers the process's look-ups in memory: with no address at first, and from then on with 127.0.0.1.
func resolveLate(t *testing.T) {
	var asked atomic.Int32
	answer := func(conn net.Conn) {
		defer conn.Close()
		// A query on a stream begins with its length, and the resolver writes it whole.
		query := make([]byte, 1024)
		n, _ := conn.Read(query)
		var m dnsmessage.Message
		if n < 2 || m.Unpack(query[2:n]) != nil {
			return
		}
		m.Response, m.RecursionAvailable, m.Additionals = true, true, nil
		if q := m.Questions[0]; q.Type == dnsmessage.TypeA && q.Name.String() == "rebound.test." && asked.Add(1) > 1 {
			m.Answers = []dnsmessage.Resource{{Header: dnsmessage.ResourceHeader{Name: q.Name, Class: q.Class}, Body: &dnsmessage.AResource{A: [4]byte{127, 0, 0, 1}}}}
		}
		reply, _ := m.Pack()
		_, _ = conn.Write(append(binary.BigEndian.AppendUint16(nil, uint16(len(reply))), reply...))
	}
	before := net.DefaultResolver
	t.Cleanup(func() { net.DefaultResolver = before })
	net.DefaultResolver = &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		ours, theirs := net.Pipe()
		go answer(ours)
		return theirs, nil
	}}
}

func TestANameThatTurnsPrivateAfterItsCheckIsNotDialled(t *testing.T) {
	resolveLate(t)
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") }))
	defer other.Close()
	server := httptest.NewServer(http.RedirectHandler(strings.Replace(other.URL, "127.0.0.1", "rebound.test", 1), http.StatusFound))
	defer server.Close()
	address, _ := parseURL(server.URL)
	_, err := fetch(t.Context(), netenv.Client(func(string) string { return "" }), address, t.TempDir(), 100)
	if err == nil || !strings.Contains(err.Error(), "private address") {
		t.Errorf("got %v", err)
	}
}

func TestAHostMayRedirectToItselfInPrivateOnlyIfItBeganThere(t *testing.T) {
	address, _ := parseURL("http://a.test/")
	for first, allowed := range map[string]bool{"203.0.113.1": false, "10.0.0.1": true} {
		guard := dialGuard{host: address.Host}
		if err := guard.check(&http.Request{URL: address}, netip.MustParseAddr(first)); err != nil {
			t.Fatal(err)
		}
		if err := guard.check(&http.Request{URL: address, Response: new(http.Response)}, netip.MustParseAddr("10.0.0.1")); (err == nil) != allowed {
			t.Errorf("after %s: %v", first, err)
		}
	}
}

func TestAProxyMayHaveAPrivateAddress(t *testing.T) {
	resolveLate(t)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Connection", "close")
		if r.Host == "a.test" {
			http.Redirect(w, r, "http://b.test/", http.StatusFound)
		}
	}))
	defer proxy.Close()
	address, _ := parseURL("http://a.test/")
	web := netenv.Client(func(name string) string { return map[string]string{"HTTP_PROXY": proxy.URL}[name] })
	if _, err := fetch(t.Context(), web, address, t.TempDir(), 100); err != nil {
		t.Error(err)
	}
}

func TestTheGateIsToldTheHost(t *testing.T) {
	args := urlArgs{URL: "https://a.test@b.test:8443/a.wav"}
	if access, err := args.Access(&tool.Env{}); err != nil || access.Host != "b.test:8443" {
		t.Errorf("got %+v, %v", access, err)
	}
}
