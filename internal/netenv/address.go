package netenv

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/idna"
)

// Private reports whether an address is anything but an ordinary one on the internet.
func Private(address netip.Addr) bool {
	address = carried(address.WithZone("").Unmap())
	within := func(prefix string) bool { return netip.MustParsePrefix(prefix).Contains(address) }
	if address.Is6() {
		// 2001::/23 holds Teredo, whose relays reach any IPv4 address.
		return !within("2000::/3") || within("2001::/23")
	}
	return !address.IsGlobalUnicast() || address.IsPrivate() || slices.ContainsFunc([]string{
		"0.0.0.0/8",
		"100.64.0.0/10", // carriers, and VPNs such as Tailscale
		"192.0.0.0/24",
		"198.18.0.0/15",
		"240.0.0.0/4",
		"168.63.129.16/32", // the host of an Azure machine
	}, within)
}

// carried returns the IPv4 address that a NAT64 or 6to4 address leads to, and any other as it is.
func carried(address netip.Addr) netip.Addr {
	switch bytes := address.As16(); {
	case netip.MustParsePrefix("64:ff9b::/96").Contains(address):
		return netip.AddrFrom4([4]byte(bytes[12:]))
	case netip.MustParsePrefix("2002::/16").Contains(address):
		return netip.AddrFrom4([4]byte(bytes[2:6]))
	}
	return address
}

// ownNetworks returns this machine's addresses, with its neighbours' in IPv6, where a home network has global ones.
func ownNetworks() []netip.Prefix {
	addresses, _ := net.InterfaceAddrs()
	var own []netip.Prefix
	for _, address := range addresses {
		prefix, err := netip.ParsePrefix(address.String())
		if err != nil {
			continue
		}
		bits := 32
		if prefix.Addr().Is6() {
			bits = max(prefix.Bits(), 64)
		}
		own = append(own, netip.PrefixFrom(prefix.Addr(), bits))
	}
	return own
}

// An endpoint is a host in its one spelling, with a port.
type endpoint struct{ host, port string }

func (e endpoint) String() string { return net.JoinHostPort(e.host, e.port) }

func endpointAt(address string) (endpoint, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return endpoint{}, err
	}
	number, err := strconv.ParseUint(port, 10, 16)
	if err != nil {
		return endpoint{}, fmt.Errorf("%q is no port", port)
	}
	host, err = canonicalHost(host)
	return endpoint{host, strconv.FormatUint(number, 10)}, err
}

func endpointOf(address *url.URL) (endpoint, error) {
	usual := "80"
	if address.Scheme == "https" || address.Scheme == "wss" {
		usual = "443"
	}
	return endpointAt(net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), usual)))
}

// Spell returns a URL's host, with its port if it has one, as a Guard would dial it. One that cannot be dialled stays as it is.
func Spell(host string) string {
	address := &url.URL{Host: host}
	to, err := endpointOf(address)
	switch {
	case err != nil:
		return host
	case address.Port() == "":
		return strings.TrimSuffix(to.String(), ":"+to.port)
	}
	return to.String()
}

// Local reports whether a URL's host is private by its name alone. Where another name leads is for a Guard to judge.
func Local(host string) bool {
	name := (&url.URL{Host: Spell(host)}).Hostname()
	address, err := netip.ParseAddr(name)
	return err == nil && Private(address) || Loopback(name)
}

func canonicalHost(host string) (string, error) {
	if address, err := netip.ParseAddr(host); err == nil {
		return address.Unmap().String(), nil
	}
	name := host
	// The profile refuses names with an underscore, which exist.
	if ascii, err := idna.Lookup.ToASCII(host); err == nil {
		name = ascii
	}
	name = strings.TrimSuffix(strings.ToLower(name), ".")
	labels := strings.Split(name, ".")
	last := labels[len(labels)-1]
	if _, numeric := addressPart(last); !numeric && strings.Trim(last, "0123456789") != "" {
		return name, nil
	}
	if address, ok := looseIPv4(labels); ok {
		return address.String(), nil
	}
	return "", fmt.Errorf("%q is no host name or address", host)
}

// looseIPv4 reads the spellings that browsers, proxies and C resolvers accept: 127.1, 0x7f.0.0.1, 017700000001, 2130706433.
func looseIPv4(parts []string) (netip.Addr, bool) {
	if len(parts) > 4 {
		return netip.Addr{}, false
	}
	var whole uint64
	for i, part := range parts {
		bits := 8
		if i == len(parts)-1 {
			bits = 32 - 8*i
		}
		value, ok := addressPart(part)
		if !ok || value >= 1<<bits {
			return netip.Addr{}, false
		}
		whole = whole<<bits | value
	}
	return netip.AddrFrom4([4]byte{byte(whole >> 24), byte(whole >> 16), byte(whole >> 8), byte(whole)}), true
}

func addressPart(text string) (uint64, bool) {
	base := 10
	if digits, hex := strings.CutPrefix(text, "0x"); hex {
		text, base = "0"+digits, 16
	} else if strings.HasPrefix(text, "0") {
		base = 8
	}
	value, err := strconv.ParseUint(text, base, 64)
	return value, err == nil
}

// inHouse reports whether a name can only mean something on a private network.
func inHouse(name string) bool {
	dot := strings.LastIndexByte(name, '.')
	return dot < 0 || slices.Contains([]string{"local", "localdomain", "internal", "intranet", "lan", "home", "corp", "arpa"}, name[dot+1:])
}
