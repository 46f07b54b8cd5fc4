package share

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/display"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/proc"
	"github.com/oa/oa/internal/secrets"
	"github.com/oa/oa/internal/trusted"
)

// A Handoff passes an identity to the owner's phone. It runs in the owner's own client, so that
// the link never reaches the daemon, with its logs and conversations.
type Handoff struct {
	// Notifier is the owner's command that takes the link, or "" for a QR code.
	Notifier string

	caller *feature.Caller
	signIn signIn
	// page is where the link is to lead, or nil for the start URL.
	page *url.URL
}

// NewHandoff checks that an identity can be handed over, and runs nothing. page may replace its start URL for the phone command.
func NewHandoff(c *feature.Caller, name, page string) (*Handoff, error) {
	id, err := findIdentity(c, name)
	if err != nil {
		return nil, err
	}
	if id.Phone == "" {
		return nil, feature.Usagef("--phone needs an identity with a phone command, which prints a one-time link; set %s.NAME.phone in .oa/settings.json", identities.Name())
	}
	s, err := signInOf(c, id)
	h := &Handoff{Notifier: notifier.Get(c.Settings), caller: c, signIn: s}
	if err == nil && page != "" {
		if h.page, err = resolve(s.start, page); err != nil {
			err = feature.Usagef("%v", err)
		}
	}
	return h, err
}

// Identity names the one that is handed over.
func (h *Handoff) Identity() string { return h.signIn.Name }

// Question is what the owner has to agree to before Link is called.
func (h *Handoff) Question() string {
	way := "shown here as a QR code"
	if h.Notifier != "" {
		way = "passed to: " + display.Reveal(h.Notifier)
	}
	return fmt.Sprintf("Whoever opens this link is signed in as %s.\n  It is made by: %s\n  and %s\nMake it?", h.signIn.Name, display.Reveal(h.signIn.Phone), way)
}

// Link runs the project's phone command, with a sign-in that is as fresh as a window's would be.
func (h *Handoff) Link(ctx context.Context, children *proc.Manager, refresh bool) (Link, error) {
	s := h.signIn
	if _, err := s.ready(ctx, h.caller, children, refresh); err != nil {
		return Link{}, err
	}
	// The prepare command signs in from the start URL, whatever page was named.
	s.start = cmp.Or(h.page, s.start)
	ran := s.command(h.caller, s.Phone, s.path).run(ctx, children)
	link, found := lastLink(ran.stdout)
	if ran.err == nil && !found {
		ran.err = errors.New("printed no link, such as https://example.com/sign-in?token=…, on stdout")
	}
	if ran.err != nil {
		saved, _, _ := s.read()
		// Its stdout is where the link was to be, in whatever shape.
		return Link{}, fmt.Errorf("the phone command of %s %w.%s", s.Name, ran.err, quote(ran.stderr, h.caller, slices.Concat(saved.values(), link.parts())...))
	}
	return link, nil
}

// Notify gives the link to the notifier on stdin, where no list of processes shows it.
func (h *Handoff) Notify(ctx context.Context, children *proc.Manager, link Link) error {
	c := h.caller
	// It is the owner's command and not the project's, so nothing in the project may stand in for it.
	environ := slices.Concat(c.Environ, []string{identityVariable + "=" + h.signIn.Name, "PATH=" + trusted.Path(c)})
	ran := command{line: h.Notifier, dir: config.UserHome(c.Getenv), stdin: link.text + "\n", environ: environ, timeout: commandTimeout.Get(c.Settings)}.run(ctx, children)
	if ran.err != nil {
		return fmt.Errorf("the notifier %w; mend %s, or pass --qr.%s", ran.err, notifier.Name(), quote(ran.output(), c, link.parts()...))
	}
	return nil
}

// A Link signs in whoever opens it. It leaves this package only as a QR code.
type Link struct{ text, host string }

// Format keeps a link out of any message that it is put into by mistake.
func (Link) Format(f fmt.State, _ rune) { fmt.Fprint(f, secrets.Placeholder) }

// lastLink passes over the banners and notices that npm, make and their like print. A line that is only a link comes first.
func lastLink(output string) (Link, bool) {
	const link = `([a-zA-Z][a-zA-Z0-9+.-]*://[^\s"<>]+)`
	// Among other words, a link ends before the quotes, brackets and punctuation round it.
	const inText = `([a-zA-Z][a-zA-Z0-9+.-]*://[^\s"<>]*[^\s"<>'.,;)\]}])`
	for _, pattern := range []string{`(?m)^\s*"?` + link + `"?\s*$`, inText} {
		for _, match := range slices.Backward(regexp.MustCompile(pattern).FindAllStringSubmatch(display.Clean(output), -1)) {
			if address, err := url.Parse(match[1]); err == nil {
				return Link{match[1], address.Hostname()}, true
			}
		}
	}
	return Link{}, false
}

// parts lists the link and each piece of it that could be its token.
func (l Link) parts() []string {
	pieces := strings.FieldsFunc(l.text, func(r rune) bool { return strings.ContainsRune("/?&=#", r) })
	return append(slices.DeleteFunc(pieces, func(piece string) bool { return l.host != "" && strings.HasPrefix(piece, l.host) }), l.text)
}

// Warning says why a phone could not open the link, or is "".
func (l Link) Warning() string {
	if !isThisMachine(l.host) {
		return ""
	}
	return "The link points to " + l.host + ", which on a phone means the phone itself. Have the phone command use this machine's name or network address, or a tunnel."
}

func isThisMachine(host string) bool {
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	address, err := netip.ParseAddr(host)
	return host == "localhost" || strings.HasSuffix(host, ".localhost") || err == nil && (address.Unmap().IsLoopback() || address.IsUnspecified())
}
