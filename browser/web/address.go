package web

import (
	"errors"
	"net/netip"
	"net/url"
	"strings"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/browser/extract"
	"github.com/oa/oa/internal/netenv"
)

// parseAddress reads a URL as models write one: in brackets or quotes, as a Markdown link, or with no scheme.
func parseAddress(text string) (*url.URL, error) {
	text = strings.Trim(text, " \t\r\n<>\"`")
	if _, target, linked := strings.Cut(text, "]("); linked && strings.HasPrefix(text, "[") {
		text = strings.TrimSuffix(target, ")")
	}
	text = strings.TrimPrefix(text, "//")
	scheme, _, _ := strings.Cut(text, "://")
	bare := scheme == text || strings.ContainsAny(scheme, "/?")
	if bare {
		text = "https://" + text
	}
	address, err := url.Parse(text)
	if _, stray := errors.AsType[url.EscapeError](err); stray {
		address, err = url.Parse(strings.ReplaceAll(text, "%", "%25"))
	}
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Hostname() == "" ||
		bare && (address.User != nil || strings.HasPrefix(address.Host, ".") || !strings.ContainsAny(address.Host, ".:") && address.Host != "localhost") {
		return nil, errors.New("url must be a web address such as https://example.com/page; for words use web_search, and for a file file_read")
	}
	// What has a port or a number for a name seldom has a certificate.
	if _, notNumeric := netip.ParseAddr(address.Hostname()); bare && address.Port() != "443" &&
		(address.Port() != "" || notNumeric == nil || netenv.Loopback(address.Hostname())) {
		address.Scheme = "http"
	}
	address.RawQuery = strings.ReplaceAll(address.RawQuery, " ", "%20")
	return address, nil
}

func accessTo(text string) (tool.Access, error) {
	address, err := parseAddress(text)
	if err != nil {
		return tool.Access{}, err
	}
	return tool.Access{Host: address.Host, URL: address.String()}, nil
}

// plain is an address without its password, and without its fragment unless that names a page.
func plain(address *url.URL) string {
	shown := *address
	shown.User, shown.Fragment = nil, extract.Route(address.Fragment)
	return shown.String()
}
