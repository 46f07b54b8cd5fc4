package browser

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/idna"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/netenv"
)

// An address is where a call wants to go. One of file, web and relative is set, or none for a blank page.
type address struct {
	// file is a path as it was written, and rest the query and fragment that go with it.
	file string
	rest url.URL
	web  *url.URL
	// relative is to be read from the open page's address.
	relative string
}

// parseAddress lets through only what the gate can judge. Chrome would take far more: its own pages, scripts, sources, other programs' schemes.
func parseAddress(env *tool.Env, text string) (address, error) {
	text = strings.Trim(text, " \t\r\n<>\"'`")
	scheme, rest := splitScheme(text)
	switch {
	case text == "":
		return address{}, errors.New("give the url to open, such as https://example.com")
	case strings.EqualFold(text, "about:blank"):
		return address{}, nil
	case scheme == "file":
		local, err := url.Parse("file:" + rest)
		if err != nil {
			return address{file: strings.TrimPrefix(rest, "//")}, nil //nolint:nilerr // Its name holds a bare %.
		}
		if local.Host == "localhost" || local.Host == "" && local.Opaque == "" {
			return fileAddress(local), nil
		}
		// file://index.html and file:index.html mean a file of the working folder.
		return address{file: local.Host + local.Path + local.Opaque}, nil
	case scheme == "javascript":
		return address{}, errors.New("a script is no address; run it with action evaluate")
	case scheme == "view-source":
		return address{}, errors.New("navigate to the page itself, then use action dom")
	case scheme == "data":
		return address{}, errors.New("a data: address is not opened; write the page to a file and navigate to its path")
	case scheme == "" && namesFile(env, text):
		return address{file: text}, nil
	case scheme == "" && !strings.HasPrefix(text, "//") && strings.ContainsAny(text[:1], "/?#."):
		return address{relative: text}, nil
	}
	web, err := parseWebAddress(text)
	if err == nil && web.Host == fileHost {
		return fileAddress(web), nil
	}
	return address{web: web}, err
}

func fileAddress(local *url.URL) address {
	return address{file: pathOf(local), rest: url.URL{RawQuery: local.RawQuery, Fragment: local.Fragment}}
}

// splitScheme takes neither the localhost of localhost:3000 nor the C of C:\ for a scheme.
func splitScheme(text string) (scheme, rest string) {
	m := regexp.MustCompile(`^([a-zA-Z][a-zA-Z0-9+.-]+):(\d+([/?#]|$))?`).FindStringSubmatch(text)
	if m == nil || m[2] != "" {
		return "", text
	}
	return strings.ToLower(m[1]), text[len(m[0]):]
}

// namesFile looks only where the model could look for itself, so that its answer gives nothing away.
func namesFile(env *tool.Env, text string) bool {
	if env.PublicOnly {
		return false
	}
	path, err := env.Resolve(text)
	if err == nil && slices.ContainsFunc(append([]string{env.Project}, env.Shared...), func(root string) bool { return tool.Within(root, path) }) {
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			return true
		}
	}
	// No domain ends in .html, and the other forms are no page's links.
	page := slices.Contains([]string{".html", ".htm"}, strings.ToLower(filepath.Ext(text)))
	return page && !strings.Contains(text, "/") || strings.HasPrefix(text, "~/") || filepath.VolumeName(text) != "" && !strings.HasPrefix(text, "//")
}

// parseWebAddress returns an http or https address in which Go and Chrome see the same host.
func parseWebAddress(text string) (*url.URL, error) {
	scheme, rest := splitScheme(text)
	if scheme != "" && scheme != "http" && scheme != "https" {
		return nil, fmt.Errorf("%s: addresses are not opened; give an http or https address, or a file's path", scheme)
	}
	to, err := url.Parse("https://" + strings.TrimLeft(rest, "/"))
	if err != nil || to.Hostname() == "" {
		return nil, fmt.Errorf("%q is no address; give one such as https://example.com, or find it with web_search", text)
	}
	if to.Host, err = usualSpelling(to); err != nil {
		return nil, err
	}
	if _, notIP := netip.ParseAddr(to.Hostname()); scheme != "" {
		to.Scheme = scheme
	} else if to.Port() != "443" && (notIP == nil || to.Port() != "" || netenv.Loopback(to.Hostname()) || !strings.Contains(to.Hostname(), ".")) {
		// Servers in development and in the house seldom have a certificate.
		to.Scheme = "http"
	}
	return to, nil
}

// usualSpelling is the one that Chrome would turn a host into. With two, what is decided for one would not hold for the other.
func usualSpelling(to *url.URL) (string, error) {
	host := strings.ToLower(to.Hostname())
	if ascii, err := idna.Lookup.ToASCII(host); err == nil {
		host = ascii
	}
	if ip, err := netip.ParseAddr(host); err == nil {
		if host = ip.Unmap().String(); ip.Unmap().Is6() {
			host = "[" + host + "]"
		}
	} else if regexp.MustCompile(`(^|\.)(\d+|0x[0-9a-f]*)\.?$|[^a-z0-9._-]`).MatchString(host) {
		return "", fmt.Errorf("%q is no address; give a name, or four numbers such as 127.0.0.1", to.Hostname())
	}
	if to.Port() == "" {
		return host, nil
	}
	port, err := strconv.ParseUint(to.Port(), 10, 16)
	if err != nil {
		return "", fmt.Errorf("there is no port %s; the highest is 65535", to.Port())
	}
	return fmt.Sprint(host, ":", port), nil
}
