// Package specimen starts windows of several toolkits on a test desktop. Each tells of its own reactions, a line for each:
// "hit NAME" for a control that was used, and "chose ENTRY" for a drop-down.
package specimen

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/oa/oa/desktop/desktoptest"
)

//go:embed *.py *.html
var sources embed.FS

// A Kind is one of the specimens, by the name of its program.
type Kind string

// The kinds.
const (
	GTK      Kind = "invoices"
	GTK4     Kind = "router"
	Qt       Kind = "jukebox"
	Chromium Kind = "chromium"
	Tk       Kind = "booking"
	// Form prints "record" and a JSON list for each that is submitted.
	Form Kind = "members"
)

// A Line is a reaction, with when it came.
type Line struct {
	Text string
	Time time.Time
}

// A Specimen is a running one.
type Specimen struct {
	Lines <-chan Line
	// Close ends it.
	Close func()
}

const (
	backlog   = 4096
	startTime = 2 * time.Minute
)

// Script writes a Python specimen into a folder, and returns its path.
func Script(kind Kind, dir string) (string, error) {
	text, err := sources.ReadFile(string(kind) + ".py")
	path := filepath.Join(dir, string(kind)+".py")
	return path, errors.Join(err, os.WriteFile(path, text, 0o644))
}

// Start returns once the window shows. Its error wraps desktoptest.ErrMissing if the toolkit is not installed.
func Start(ctx context.Context, d *desktoptest.Desktop, kind Kind, scale int) (s *Specimen, err error) {
	if kind == Chromium {
		s, err = startPage(d, scale)
	} else {
		s, err = startScript(d, kind, scale)
	}
	if err != nil {
		return nil, err
	}
	select {
	case line := <-s.Lines:
		if line.Text == "ready" {
			return s, nil
		}
	case <-time.After(startTime):
	case <-ctx.Done():
	}
	s.Close()
	return nil, fmt.Errorf("%s showed no window", kind)
}

func startScript(d *desktoptest.Desktop, kind Kind, scale int) (*Specimen, error) {
	module := map[Kind]string{GTK: "gi", GTK4: "gi", Form: "gi", Qt: "PyQt5", Tk: "tkinter"}[kind]
	path, err := Script(kind, d.Home)
	if err = errors.Join(err, desktoptest.MissingModules(module)); err != nil {
		return nil, err
	}
	return Of(d.Run(desktoptest.Python, path, strconv.Itoa(scale)))
}

// Of makes a specimen of any program that prints its reactions.
func Of(program *desktoptest.Program, err error) (*Specimen, error) {
	if err != nil {
		return nil, err
	}
	lines := make(chan Line, backlog)
	go func() {
		defer close(lines)
		for {
			text, err := program.Line(context.Background())
			if err == nil {
				lines <- Line{text, time.Now()}
			} else if !errors.Is(err, context.DeadlineExceeded) {
				return
			}
		}
	}()
	return &Specimen{lines, program.Kill}, nil
}

func startPage(d *desktoptest.Desktop, scale int) (*Specimen, error) {
	if err := desktoptest.Missing("chromium"); err != nil {
		return nil, err
	}
	lines := make(chan Line, backlog)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if text, err := url.QueryUnescape(r.URL.RawQuery); r.URL.Path == "/tell" && err == nil {
			lines <- Line{text, time.Now()}
			return
		}
		http.ServeFileFS(w, r, sources, "shop.html")
	}))
	args := strings.Fields("--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync " +
		"--password-store=basic --window-size=1100,740 --window-position=10,10")
	// Every other host is made unknown, so that the browser reaches nothing but the page.
	args = append(args, "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", fmt.Sprint("--force-device-scale-factor=", scale),
		"--user-data-dir="+filepath.Join(d.Home, "chromium"))
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox", "--test-type")
	}
	program, err := d.Run("chromium", append(args, server.URL)...)
	if err != nil {
		server.Close()
		return nil, err
	}
	return &Specimen{lines, func() { program.Kill(); server.Close() }}, nil
}

// Drain returns the reactions that have come, and those that follow within a pause.
func (s *Specimen) Drain(pause time.Duration) (lines []Line) {
	for {
		select {
		case line, open := <-s.Lines:
			if !open {
				return lines
			}
			lines = append(lines, line)
		case <-time.After(pause):
			return lines
		}
	}
}
