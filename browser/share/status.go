package share

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/target"

	"github.com/oa/oa/internal/feature"
)

// A Window describes one that is open.
type Window struct {
	// Identity is "" for a window that is signed in as nobody and saves nothing.
	Identity string    `json:"identity,omitempty"`
	Device   string    `json:"device,omitempty"`
	Viewport string    `json:"viewport,omitempty"`
	Pid      int       `json:"pid"`
	Since    time.Time `json:"since"`
	Tabs     []Tab     `json:"tabs"`
	// Trouble says why the sign-in is not being saved.
	Trouble string `json:"trouble,omitempty"`
}

// A Tab is one of a Window's. Its URL has no query or fragment, where a token may be.
type Tab struct {
	Title string `json:"title"`
	URL   string `json:"url"`
}

// A Status is what `oa browser status` shows of a checkout.
type Status struct {
	Checkout   string           `json:"checkout"`
	Open       bool             `json:"open"`
	Window     *Window          `json:"window,omitempty"`
	Identities []IdentityStatus `json:"identities"`
}

// An IdentityStatus tells of a sign-in without showing any of it.
type IdentityStatus struct {
	Name string `json:"name"`
	// URL is as it was declared, with its variables.
	URL     string    `json:"url,omitempty"`
	SignIn  Standing  `json:"signIn"`
	File    string    `json:"file"`
	SavedAt time.Time `json:"savedAt,omitzero"`
	// Prepare and Phone say which commands it has.
	Prepare bool `json:"prepare"`
	Phone   bool `json:"phone"`
}

// Window describes a checkout's, or returns nil.
func (s *Service) Window(ctx context.Context, root string) *Window {
	if w := s.windows()[root]; w.isOpen() {
		return new(w.describe(ctx))
	}
	return nil
}

func (w *window) describe(ctx context.Context) Window {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	screen := w.screen.Load()
	d := Window{Identity: w.signIn.Name, Device: screen.Name, Viewport: screen.viewport(), Pid: w.context.Browser.Pid(), Since: w.opened, Tabs: []Tab{}}
	if err := w.trouble(); err != nil {
		d.Trouble = err.Error()
	}
	for _, tab := range w.context.Tabs() {
		if now, err := cdp.Call(ctx, w.context.Browser, target.GetTargetInfo, target.GetTargetInfoParams{TargetID: tab.Target.TargetID}); err == nil {
			title := now.TargetInfo.Title
			// A page with no title is given its address for one.
			if address, err := url.Parse(now.TargetInfo.URL); err != nil || strings.Contains(title, cmp.Or(address.Host, now.TargetInfo.URL)) {
				title = ""
			}
			d.Tabs = append(d.Tabs, Tab{title, plainAddress(now.TargetInfo.URL)})
		}
	}
	return d
}

func plainAddress(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	u.User, u.RawQuery, u.Fragment = nil, "", ""
	return fmt.Sprintf("%.200s", u)
}

// StatusOf needs neither a daemon nor Chrome. open may be nil.
func StatusOf(c *feature.Caller, open *Window) Status {
	status := Status{Checkout: c.Project.Root, Open: open != nil, Window: open, Identities: []IdentityStatus{}}
	for _, id := range declared(c) {
		s, _ := signInOf(c, id) // A start URL that is wrong is for `open` to report.
		row := IdentityStatus{Name: id.Name, URL: id.URL, File: s.path, Prepare: id.Prepare != "", Phone: id.Phone != ""}
		_, row.SignIn, _ = s.read()
		if info, err := os.Stat(s.path); err == nil {
			row.SavedAt = info.ModTime()
		}
		status.Identities = append(status.Identities, row)
	}
	return status
}

func (w Window) manner() string {
	text := "as " + cmp.Or(w.Identity, "nobody (no sign-in is kept)")
	switch {
	case w.Device != "":
		text += ", on " + w.Device + " (" + w.Viewport + ")"
	case w.Viewport != "":
		text += ", at " + w.Viewport
	}
	return text
}

func (o Opened) String() string {
	text := "Opened a window " + o.Window.manner()
	if o.Reused {
		text = "The window is now open " + o.Window.manner()
	}
	if len(o.Window.Tabs) > 0 && o.Window.Tabs[0].URL != "" {
		text += ": " + o.Window.Tabs[0].URL
	}
	if o.Prepared {
		text = "Prepared a fresh sign-in.\n" + text
	}
	return text
}

// Closed words the result of Service.Close.
func Closed(wasOpen bool) string {
	if wasOpen {
		return "Closed the window."
	}
	return "No window is open for this checkout."
}

func (s Status) String() string {
	var b strings.Builder
	if w := s.Window; w == nil {
		fmt.Fprintf(&b, "No window is open for %s. `oa browser open` opens one.\n", s.Checkout)
	} else {
		fmt.Fprintf(&b, "A window is open for %s %s, since %s.\n", s.Checkout, w.manner(), w.Since.Local().Format(time.DateTime))
		for _, tab := range w.Tabs {
			fmt.Fprintln(&b, " ", strings.TrimSpace(fmt.Sprintf("%s  %.80s", tab.URL, tab.Title)))
		}
		if w.Trouble != "" {
			fmt.Fprintln(&b, "Not saved:", w.Trouble)
		}
	}
	if len(s.Identities) == 0 {
		return b.String() + "There are no identities; " + identities.Name() + " in .oa/settings.json declares them."
	}
	fmt.Fprintln(&b, "Identities:")
	table := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	for _, id := range s.Identities {
		standing := "sign-in " + string(id.SignIn)
		if id.SignIn == Saved {
			standing += " " + id.SavedAt.Local().Format(time.DateTime)
		}
		fmt.Fprintf(table, "  %s\t%s\t%s\n", id.Name, standing, id.URL)
	}
	_ = table.Flush() // It writes to memory.
	return strings.TrimSpace(b.String())
}
