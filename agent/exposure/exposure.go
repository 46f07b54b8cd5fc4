// Package exposure keeps what a conversation has read from strangers, and which
// addresses it may still reach without a question.
//
// A model may obey any text that it reads. So from the first such text on, the
// gate treats what the model writes as if the stranger had written it.
package exposure

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/netenv"
)

// A Record is a part of a State, as the history stores it. Fields only get added.
type Record struct {
	// Source names the first untrusted text.
	Source string `json:"source,omitempty"`
	// Hosts were reached with the owner's leave, or before there was a Source.
	Hosts []string `json:"hosts,omitempty"`
	// Links were offered by a page, so they hold nothing of the model's.
	Links []string `json:"links,omitempty"`
	// Relayed marks a message that a model wrote after it had read Source. A host that it names is not the owner's.
	Relayed bool `json:"relayed,omitempty"`
}

// A State is one conversation's. It is safe for concurrent use, and a nil one stays unexposed.
type State struct {
	mu           sync.Mutex
	source       string
	hosts, links map[string]bool
	unsaved      Record
}

// New returns the state of a conversation that has read nothing.
func New() *State { return &State{hosts: map[string]bool{}, links: map[string]bool{}} }

func (s *State) locked(do func()) {
	if s != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		do()
	}
}

// Restore takes in what TakeUnsaved once returned.
func (s *State) Restore(r Record) {
	s.locked(func() {
		s.source = cmp.Or(s.source, r.Source)
		for _, host := range r.Hosts {
			s.hosts[host] = true
		}
		for _, link := range r.Links {
			s.links[link] = true
		}
	})
}

// TakeUnsaved returns what was learned since the last call, to be stored with the text that it came with.
func (s *State) TakeUnsaved() (r Record) {
	s.locked(func() { r, s.unsaved = s.unsaved, Record{} })
	return r
}

// Summary returns what work that begins from here has to know. It is empty while there has been no untrusted text.
func (s *State) Summary() (r Record) {
	s.locked(func() {
		if s.source != "" {
			r = Record{Source: s.source, Hosts: slices.Sorted(maps.Keys(s.hosts))}
		}
	})
	return r
}

// Source names the first untrusted text, and is "" while there has been none.
func (s *State) Source() (source string) {
	s.locked(func() { source = s.source })
	return source
}

// Expose notes untrusted text, unless source is "".
func (s *State) Expose(source string) {
	s.locked(func() {
		if s.source == "" && source != "" {
			s.source = Name(source)
			s.unsaved.Source = s.source
		}
	})
}

// Name makes a source fit for one line of oa's own words, since a stranger may have chosen it too.
func Name(source string) string {
	const longest = 80
	runes := []rune(strings.Join(strings.Fields(strings.NewReplacer("[", "(", "]", ")").Replace(source)), " "))
	if len(runes) > longest {
		return string(runes[:longest]) + "…"
	}
	return string(runes)
}

// IsMail reports whether a file is named like another person's message or invitation.
func IsMail(path string) bool {
	return slices.Contains([]string{".eml", ".mbox", ".msg", ".ics"}, strings.ToLower(filepath.Ext(path)))
}

// Offer notes the links that source gave in answer to a call.
func (s *State) Offer(source string, call *tool.Call, links []string) {
	s.locked(func() {
		var sent string
		if len(links) > 0 && !s.offered(call.Access.URL) {
			sent = plain(string(call.Args))
		}
		for _, text := range links {
			link, ok := parse(text)
			// A site that repeats what it was sent would turn any URL into a link, and only a local page may lead to another.
			if !ok || echoes(link, sent) || netenv.Local(link.Host) && !netenv.Local(source) {
				continue
			}
			whole := link.String()
			link.Fragment, link.RawFragment = "", ""
			for _, form := range []string{whole, link.String()} {
				if !s.links[form] {
					s.links[form], s.unsaved.Links = true, append(s.unsaved.Links, form)
				}
			}
		}
	})
}

// Hear notes the hosts that the owner has named in a message.
func (s *State) Hear(message string) {
	s.locked(func() {
		for _, host := range HostsIn(message) {
			s.hosts[host] = true
		}
	})
}

// Reach notes a call that the gate has passed. Following a link earns its host nothing,
// or a page would only have to link to its author's server before asking for secrets.
func (s *State) Reach(access tool.Access) {
	s.locked(func() {
		host := Host(access.Host)
		if host != "" && !s.hosts[host] && !s.offered(access.URL) {
			s.hosts[host], s.unsaved.Hosts = true, append(s.unsaved.Hosts, host)
		}
	})
}

// Expects reports whether a call tells nobody anything that the owner has kept from them.
func (s *State) Expects(access tool.Access) bool {
	expected := true
	s.locked(func() {
		expected = s.source == "" || access.Vouched || s.hosts[Host(access.Host)] || s.offered(access.URL)
	})
	return expected
}

// Stranger reports whether only untrusted text has named a host, whose name does not show it to be local.
func (s *State) Stranger(host string) bool {
	return !s.Expects(tool.Access{Host: host}) && !netenv.Local(host)
}

// Onward returns the new hosts that a URL of the model's making holds. Many a site redirects to the address in its query.
func (s *State) Onward(address string) (hosts []string) {
	s.locked(func() {
		if link, ok := parse(address); ok && s.source != "" && !s.offered(address) {
			hosts = slices.DeleteFunc(onwardHosts(link), func(host string) bool { return s.hosts[Host(host)] })
		}
	})
	return hosts
}

// offered forgives a last slash, which models drop.
func (s *State) offered(text string) bool {
	link, ok := parse(text)
	return ok && (s.links[link.String()] || s.links[link.String()+"/"])
}
