package netenv_test

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/oa/oa/internal/netenv"
	"github.com/oa/oa/internal/netenv/nettest"
)

// newWorld's servers redirect to the query's "to", and hang up afterwards unless it has "keep".
func newWorld(t *testing.T) *nettest.World {
	world := nettest.New(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !r.URL.Query().Has("keep") {
			w.Header().Set("Connection", "close")
		}
		if to := r.URL.Query().Get("to"); to != "" {
			http.Redirect(w, r, to, http.StatusFound)
		}
	}))
	world.Name("public.test", "203.0.113.1")
	world.Name("nas.test", "192.168.1.2")
	return world
}

func noVariables(string) string { return "" }

func named(text string) netenv.Reach {
	address, _ := url.Parse(text)
	return netenv.Named(address, true)
}

func get(g *netenv.Guard, address string) error {
	response, err := g.Client().Get(address)
	if err != nil {
		return err
	}
	_, _ = io.Copy(io.Discard, response.Body)
	return response.Body.Close()
}

func refused(err error) bool {
	refusal, _ := errors.AsType[*netenv.PrivateError](err)
	return refusal != nil
}

func TestNoSpellingOfAPrivateAddressIsDialled(t *testing.T) {
	world := newWorld(t)
	world.Name("mapped.test", "::ffff:10.0.0.1")
	world.Name("mine.test", "2a00:1:2:3::99")
	network := world.Network()
	network.Own = func() []netip.Prefix { return []netip.Prefix{netip.MustParsePrefix("2a00:1:2:3::1/64")} }
	guard := netenv.NewGuard(noVariables, network, nil)
	for host := range strings.FieldsSeq(`127.0.0.1 127.1 127.0.1 2130706433 0x7f000001 0X7F.1 017700000001 0177.0.0.1 127.0.0.1. １２７。０。０。１
		0 0.0.0.0 0.1.2.3 10.1.2.3 172.16.0.1 192.168.0.1 100.64.0.1 169.254.7.7 192.0.0.8 198.18.0.1 224.0.0.1 255.255.255.255
		[::] [::1] [::ffff:127.0.0.1] [::ffff:a00:1] [::10.0.0.1] [64:ff9b::a00:1] [64:ff9b:1::1] [2002:c0a8:1::] [2001:0:1::1]
		[fe80::1] [fe80::1%25eth0] [fd00::1] [fec0::1] [ff02::1] localhost LOCALHOST. a.localhost nas.test NAS.test. mapped.test mine.test`) {
		if err := get(guard, "http://"+host+"/"); !refused(err) {
			t.Errorf("%s: %v", host, err)
		}
		if _, err := guard.DialContext(t.Context(), "tcp", host+":443"); !refused(err) {
			t.Errorf("dial %s: %v", host, err)
		}
	}
	for _, host := range []string{":80", "1.2.3.4.5", "256.0.0.1", "08.0.0.1", "4294967296", "public.test:99999"} {
		if err := get(guard, "http://"+host+"/"); err == nil {
			t.Errorf("%s is taken for a host", host)
		}
	}
	if dialled := world.Dialled(); len(dialled) > 0 {
		t.Errorf("dialled %v", dialled)
	}
}

func TestAPublicAddressIsDialledAsItWasJudged(t *testing.T) {
	for host, want := range map[string]string{
		"public.test": "203.0.113.1:80", "mixed.test": "203.0.113.2:80", "0xcb.0.28929": "203.0.113.1:80",
		"[64:ff9b::cb00:7101]": "[64:ff9b::cb00:7101]:80", "[2001:db8::1]:81": "[2001:db8::1]:81",
	} {
		world := newWorld(t)
		world.Name("mixed.test", "10.0.0.1 203.0.113.2 ::1")
		if err := get(netenv.NewGuard(noVariables, world.Network(), nil), "http://"+host); err != nil || !slices.Equal(world.Dialled(), []string{want}) {
			t.Errorf("%s: dialled %v, %v", host, world.Dialled(), err)
		}
	}
}

func TestRedirects(t *testing.T) {
	for _, c := range []struct {
		name, url string
		refused   bool
		dials     int
	}{
		{"within the private host", "http://nas.test/?to=/b", false, 2},
		{"from private to public", "http://nas.test/?to=http://public.test/", false, 2},
		{"to another port", "http://nas.test/?to=http://nas.test:81/", true, 1},
		{"from public to private", "http://public.test/?to=http://nas.test/", true, 1},
		{"to a name that has turned private", "http://rebound.test/?to=/b", true, 1},
		{"back in, over an open connection", "http://nas.test/?keep&to=" + url.QueryEscape("http://public.test/?to=http://nas.test/"), true, 2},
	} {
		world := newWorld(t)
		world.Name("rebound.test", "203.0.113.1", "127.0.0.1")
		err := get(netenv.NewGuard(noVariables, world.Network(), named(c.url)), c.url)
		if refused(err) != c.refused || (err != nil) != c.refused || len(world.Dialled()) != c.dials {
			t.Errorf("%s: dialled %v, %v", c.name, world.Dialled(), err)
		}
	}
	everywhere := netenv.NewGuard(noVariables, newWorld(t).Network(), func(string) bool { return true })
	if err := get(everywhere, "http://public.test/?to=http://nas.test/"); !refused(err) {
		t.Errorf("a public host led to one that may be private: %v", err)
	}
}

func TestBehindAProxy(t *testing.T) {
	asked := make(chan string, 1)
	world := nettest.New(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		user, _, _ := (&http.Request{Header: http.Header{"Authorization": r.Header["Proxy-Authorization"]}}).BasicAuth()
		asked <- user + " " + r.Method + " " + r.Host
	}))
	world.Name("public.test", "203.0.113.1")
	world.Name("mixed.test", "203.0.113.1 10.0.0.1")
	proxied := func(name string) string { return map[string]string{"ALL_PROXY": "http://me:word@10.9.9.9:3128"}[name] }
	for _, c := range []struct {
		reach      netenv.Reach
		host, want string
	}{
		{nil, "public.test", "me CONNECT 203.0.113.1:443"},
		{nil, "unknown.test", ""},
		{nil, "2130706433", ""},
		{named("https://wiki"), "wiki", "me CONNECT wiki:443"},
		{named("https://wiki"), "unknown.test", "me CONNECT unknown.test:443"},
		{named("https://wiki"), "mixed.test", ""},
		{named("https://wiki"), "payroll.corp", ""},
		{named("https://wiki"), "0xa.1", ""},
	} {
		got := ""
		conn, err := netenv.NewGuard(proxied, world.Network(), c.reach).DialContext(t.Context(), "tcp", c.host+":443")
		if err == nil {
			got = <-asked
			conn.Close()
		}
		if got != c.want || len(asked) > 0 {
			t.Errorf("%s: the proxy was asked %q, %v", c.host, got, err)
		}
	}
	guard := netenv.NewGuard(proxied, world.Network(), named("http://public.test"))
	if err := get(guard, "http://public.test/"); err != nil || <-asked != "me GET public.test" {
		t.Errorf("plain HTTP: %v", err)
	}
	if err := get(guard, "http://mixed.test/"); !refused(err) {
		t.Errorf("plain HTTP to a private name: %v", err)
	}
}

func TestADeadAddressDoesNotHoldUpTheNext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		world := newWorld(t)
		world.Name("two.test", "2001:db8::1 203.0.113.1")
		network := world.Network()
		network.Dial = func(ctx context.Context, kind, address string) (net.Conn, error) {
			if strings.HasPrefix(address, "[") {
				<-ctx.Done()
				return nil, ctx.Err()
			}
			return world.Network().Dial(ctx, kind, address)
		}
		if err := get(netenv.NewGuard(noVariables, network, nil), "http://two.test/"); err != nil {
			t.Error(err)
		}
	})
}
