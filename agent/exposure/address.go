package exposure

import (
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"github.com/oa/oa/internal/netenv"
)

// Host returns the form in which hosts are compared: without www. and the web's own ports, and with one name for this machine.
func Host(host string) string {
	address := url.URL{Host: strings.ToLower(host)}
	name, port := strings.TrimSuffix(address.Hostname(), "."), address.Port()
	if bare := strings.TrimPrefix(name, "www."); strings.Contains(bare, ".") {
		name = bare
	}
	if name == "127.0.0.1" || name == "::1" {
		name = "localhost"
	}
	if port == "" || port == "80" || port == "443" {
		return name
	}
	return net.JoinHostPort(name, port)
}

func parse(text string) (*url.URL, bool) {
	link, err := url.Parse(strings.TrimSpace(text))
	if err != nil || link.Host == "" {
		return nil, false
	}
	if link.Host = strings.ToLower(link.Host); link.Path == "" {
		link.Path = "/"
	}
	return link, true
}

// echoes reports whether all that follows a link's host is in the arguments of the call that found it, with the host.
func echoes(link *url.URL, args string) bool {
	plain := func(text string) string {
		if unescaped, err := url.QueryUnescape(text); err == nil {
			text = unescaped
		}
		return strings.ToLower(strings.ReplaceAll(text, `\u0026`, "&"))
	}
	return strings.Contains(plain(args), plain(link.Host+strings.TrimSuffix(link.RequestURI(), "/")))
}

// looksLocal goes by the name alone. Where another name leads is for the dialler to judge.
func looksLocal(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	if address, err := netip.ParseAddr(name); err == nil {
		address = address.Unmap()
		return !address.IsGlobalUnicast() || address.IsPrivate() || netip.MustParsePrefix("100.64.0.0/10").Contains(address)
	}
	return netenv.Loopback(name)
}

// hostPattern takes whatever follows a scheme, and without one only what has a dot or a port.
var hostPattern = sync.OnceValue(func() *regexp.Regexp {
	const label, port = `[\pL\pN_-]+`, `:\d{1,5}`
	return regexp.MustCompile(`(?i)https?://(?:[^\s/@]*@)?((?:\[[0-9a-f:.]+\]|` + label + `(?:\.` + label + `)*)(?:` + port + `)?)\S*|` +
		`(?:^|[\s("'<` + "`" + `])(` + label + `(?:(?:\.` + label + `)+(?:` + port + `)?|` + port + `))`)
})

// fileEndings are also top-level domains, where anyone can register README.md or setup.py.
const fileEndings = " md py sh rs pl pm ps cc so mk ml tf zip mov ac am in "

func hostsIn(message string) (hosts []string) {
	for _, match := range hostPattern().FindAllStringSubmatch(message, -1) {
		ending := strings.ToLower(match[2][strings.LastIndex(match[2], ".")+1:])
		if match[1] != "" || !strings.Contains(fileEndings, " "+ending+" ") {
			hosts = append(hosts, Host(match[1]+match[2]))
		}
	}
	return hosts
}
