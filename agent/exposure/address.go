package exposure

import (
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/oa/oa/internal/netenv"
)

// Host returns the form in which hosts are compared: without www. and the web's own ports, and with one name for this machine.
func Host(host string) string {
	address := url.URL{Host: netenv.Spell(host)}
	name, port := address.Hostname(), address.Port()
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
	if link.Host = netenv.Spell(link.Host); link.Path == "" {
		link.Path = "/"
	}
	return link, true
}

type addressPatterns struct{ named, onward, escape *regexp.Regexp }

var patterns = sync.OnceValue(func() addressPatterns {
	const (
		label, port = `[\pL\pN_-]+`, `:\d{1,5}`
		authority   = `(?:[^\s/@]*@)?((?:\[[0-9a-f:.]+\]|` + label + `(?:\.` + label + `)*)(?:` + port + `)?)`
	)
	return addressPatterns{
		// It takes whatever follows a scheme, and without one only what has a dot or a port.
		named: regexp.MustCompile(`(?i)https?://` + authority + `\S*|` +
			`(?:^|[\s("'<` + "`" + `])(` + label + `(?:(?:\.` + label + `)+(?:` + port + `)?|` + port + `))(/)?`),
		onward: regexp.MustCompile(`(?i)(?:https?:[/\\]+|=[/\\]{2,})` + authority),
		escape: regexp.MustCompile(`%[[:xdigit:]]{2}|\\u[[:xdigit:]]{4}|\\/`),
	}
})

// unescape undoes the escapes of URLs and of JSON, also those within others, and passes over any that is malformed.
func unescape(text string) string {
	const deepest = 4
	for range deepest {
		text = patterns().escape.ReplaceAllStringFunc(text, func(escape string) string {
			value, err := strconv.ParseUint(strings.TrimLeft(escape, `%\u`), 16, 16)
			switch {
			case err != nil:
				return "/"
			case escape[0] == '%':
				return string([]byte{byte(value)})
			}
			return string(rune(value))
		})
	}
	return text
}

// plain is a text in the form in which an echo of it is known.
func plain(text string) string { return strings.ReplaceAll(strings.ToLower(unescape(text)), "+", " ") }

// echoes reports whether a link, but for its scheme, is in the plain form of what was sent.
func echoes(link *url.URL, sent string) bool {
	return strings.Contains(sent, plain(link.Host+strings.TrimSuffix(link.RequestURI(), "/")))
}

// onwardHosts returns the hosts of the addresses that stand in a URL's path and query.
func onwardHosts(link *url.URL) (hosts []string) {
	for _, match := range patterns().onward.FindAllStringSubmatch(unescape(link.RequestURI()), -1) {
		hosts = append(hosts, netenv.Spell(match[1]))
	}
	return hosts
}

// HostsIn returns the hosts that a text names.
func HostsIn(text string) (hosts []string) {
	for _, match := range patterns().named.FindAllStringSubmatch(text, -1) {
		if match[1] != "" || meansHost(match[2], match[3] != "") {
			hosts = append(hosts, Host(match[1]+match[2]))
		}
	}
	return hosts
}

// meansHost tells a name with no scheme from a file's or a field's. Anyone can register README.md, model.fit or user.email.
func meansHost(host string, hasPath bool) bool {
	const (
		usual = "com org net dev edu gov test local lan internal corp"
		// inCode are countries' endings that files and fields have more often.
		inCode = "md py sh rs pl pm ps cc so mk ml tf ac am in id to is as at do im re st pt"
	)
	address := url.URL{Host: strings.ToLower(host)}
	name := address.Hostname()
	ending := name[strings.LastIndex(name, ".")+1:]
	listed := func(list string) bool { return slices.Contains(strings.Fields(list), ending) }
	_, notNumeric := netip.ParseAddr(name)
	return notNumeric == nil || ending == name || hasPath || strings.HasPrefix(name, "www.") ||
		listed(usual) || len(ending) == 2 && !listed(inCode)
}
