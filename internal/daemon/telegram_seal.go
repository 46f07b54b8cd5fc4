package daemon

import (
	"cmp"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
)

// withheld stands where a result named something of this machine.
const withheld = "[withheld]"

// A screen keeps this machine's paths and addresses out of what tools tell a sealed chat. It is the last line: the gate has
// refused whatever reads the owner's data, but any error may quote the folder of a model or the address of a proxy.
type screen struct {
	folder string
	// private holds the folders and the servers that are known by name, the longest first.
	private []string
}

func newScreen(c *feature.Caller) screen {
	s := screen{folder: c.Project.Root, private: []string{c.Home.Dir, c.Home.Cache, config.UserHome(c.Getenv)}}
	for _, item := range c.Settings.List() {
		if item.Value != item.Default {
			s.addServer(item.Value)
		}
	}
	for _, entry := range c.Environ {
		if name, value, _ := strings.Cut(entry, "="); strings.HasSuffix(strings.ToUpper(name), "_PROXY") {
			s.addServer(value)
		}
	}
	s.private = slices.DeleteFunc(s.private, func(text string) bool { return len(text) < 4 })
	slices.SortFunc(s.private, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return s
}

func (s *screen) addServer(text string) {
	if address, err := url.Parse(text); err == nil && address.Host != "" {
		s.private = append(s.private, text, address.Host, address.Hostname())
	}
}

// machineWords matches an absolute path, with what comes before it, and an IP address.
var machineWords = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(^|[\s"'(=\x60]|file://|\[withheld\])((?:~?/|[A-Za-z]:\\|\\)[^\s"'),;\x60]+)` +
		`|()(\b\d{1,3}(?:\.\d{1,3}){3}(?::\d+)?|\[[\da-fA-F]*:[\da-fA-F:.%\w]*\](?::\d+)?|\b[\da-fA-F]{1,4}(?::[\da-fA-F]{1,4})*::[\da-fA-F:]*|\b[\da-fA-F]{1,4}(?::[\da-fA-F]{1,4}){7})`)
})

// netErrors matches the addresses in Go's words for a connection or a look-up that failed.
var netErrors = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:dial|read|write) (?:tcp|udp)[46]?(?:: lookup \S+(?: on \S+)?| \S+)`)
})

// pass is agent.Site.Screen. What the call itself spelt out stays, or a stranger could test guesses by what goes missing.
// For the same reason the text of a page or a fact, which a stranger may have written, is left as it is.
func (s screen) pass(call *tool.Call, result *tool.Result) {
	var sent string
	if call != nil {
		sent = string(call.Args)
	}
	known := func(text string) string {
		text = strings.ReplaceAll(text, s.folder+string(filepath.Separator), "")
		for _, private := range s.private {
			if !strings.Contains(sent, private) {
				text = strings.ReplaceAll(text, private, withheld)
			}
		}
		return text
	}
	switch {
	case result.Failed:
		result.Output = machineWords().ReplaceAllStringFunc(known(result.Output), func(match string) string {
			parts := machineWords().FindStringSubmatch(match)
			if strings.Contains(sent, strings.TrimRight(parts[2]+parts[4], ".:")) {
				return match
			}
			return strings.TrimSuffix(parts[1], withheld) + withheld
		})
	case call.Group == tool.Senses:
		result.Output = known(result.Output)
	case call.Group == tool.WebGroup && call.Name != "web_search":
		// A crawl or a page that partly loaded tells what failed, which may be a proxy or a name server.
		result.Output = netErrors().ReplaceAllString(result.Output, withheld)
	case call.Name == "web_search":
		// Its first line names the providers that failed, and its source the one that answered.
		if header, rest, _ := strings.Cut(result.Output, "\n"); strings.HasPrefix(header, "[From ") {
			result.Output = rest
		}
		if result.Untrusted != "" {
			result.Untrusted = "a web search"
		}
	}
}
