// Package desktoptest runs a private X11 desktop, so that tests and benchmarks click and type in
// real programs and never touch the machine's own screen.
//
// Its processes end with the one that started them, kill -9 included. That needs proc.Main in main or TestMain.
package desktoptest

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/oa/oa/internal/proc"
)

// patience bounds every wait. It is long because a test machine may be very busy.
const patience = time.Minute

// ErrMissing is wrapped when a program is not installed.
var ErrMissing = errors.New("not installed")

// Options describe a desktop. The zero value is 1280×800 at scale 1.
type Options struct {
	// Width and Height are in pixels. Left out, they are 1280×800 times Scale.
	Width, Height int
	// Scale is what GTK, Qt, Chromium and Tk magnify by.
	Scale int
	// Depth is the bits of colour in a pixel, 24 if left out.
	Depth int
	// NoWindowManager leaves out openbox, and NoBus the session bus and accessibility.
	NoWindowManager, NoBus bool
	// ServerArgs are added to Xvfb's.
	ServerArgs []string
}

// A Desktop is a running X server with a window manager, a session bus and a home of its own.
type Desktop struct {
	// Home is its programs' HOME and working folder.
	Home string
	// Server is Xvfb.
	Server *Program

	dir      string
	environ  []string
	children *proc.Manager

	mu       sync.Mutex
	programs []*Program
}

// Start starts a desktop, which the caller closes.
func Start(o Options) (*Desktop, error) {
	o.Scale, o.Depth = max(o.Scale, 1), cmp.Or(o.Depth, 24)
	o.Width, o.Height = cmp.Or(o.Width, 1280*o.Scale), cmp.Or(o.Height, 800*o.Scale)
	children, err := proc.Open("")
	if err != nil {
		return nil, err
	}
	// A test's own folder may be too long for a socket's name.
	dir, err := os.MkdirTemp("", "oa-desk-")
	if err != nil {
		return nil, err
	}
	d := &Desktop{Home: filepath.Join(dir, "home"), dir: dir, children: children}
	d.environ = []string{
		"HOME=" + d.Home, "XDG_RUNTIME_DIR=" + dir, "PATH=" + os.Getenv("PATH"), "LANG=C.UTF-8", "XDG_SESSION_TYPE=x11",
		"XAUTHORITY=" + filepath.Join(dir, "cookie"), "DBUS_SESSION_BUS_ADDRESS=unix:path=" + filepath.Join(dir, "bus"),
		"DBUS_SYSTEM_BUS_ADDRESS=unix:path=" + filepath.Join(dir, "no-system-bus"),
		fmt.Sprint("GDK_SCALE=", o.Scale), fmt.Sprint("QT_SCALE_FACTOR=", o.Scale), "QT_FONT_DPI=96", "QT_QPA_PLATFORM=xcb", "GDK_BACKEND=x11",
		// The machine's portals and file services would be started on this bus, and take seconds to fail.
		"GTK_USE_PORTAL=0", "GIO_USE_VFS=local", "GSETTINGS_BACKEND=memory", "PYTHONUNBUFFERED=1",
	}
	err = os.Mkdir(d.Home, 0o700)
	if err == nil {
		err = d.startServer(o)
	}
	if err == nil && !o.NoBus {
		err = d.startBus()
	}
	if err == nil && !o.NoWindowManager {
		_, err = d.runUntil("managing", "openbox", "--sm-disable", "--startup", "echo managing")
	}
	if err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

func (d *Desktop) startServer(o Options) error {
	// One entry, for any host and any display number.
	cookie := "\xff\xff\x00\x00\x00\x00\x00\x12MIT-MAGIC-COOKIE-1\x00\x10" + rand.Text()[:16]
	if err := os.WriteFile(filepath.Join(d.dir, "cookie"), []byte(cookie), 0o600); err != nil {
		return err
	}
	numbers, told, err := os.Pipe()
	if err != nil {
		return err
	}
	defer numbers.Close()
	cmd := d.Command("Xvfb", append([]string{
		"-displayfd", "3", "-nolisten", "tcp", "-noreset", "-auth", filepath.Join(d.dir, "cookie"),
		"-screen", "0", fmt.Sprintf("%dx%dx%d", o.Width, o.Height, o.Depth), "-dpi", fmt.Sprint(96 * o.Scale),
	}, o.ServerArgs...)...)
	cmd.ExtraFiles = []*os.File{told}
	d.Server, err = d.RunCommand(cmd)
	_ = told.Close()
	if err != nil {
		return err
	}
	_ = numbers.SetReadDeadline(time.Now().Add(patience))
	number, err := bufio.NewReader(numbers).ReadString('\n')
	if err != nil {
		return fmt.Errorf("the X server did not start: %w: %s", err, d.Server.Errors())
	}
	d.environ = append(d.environ, "DISPLAY=:"+strings.TrimSpace(number))
	return nil
}

// busConfig is a session bus that starts only the services in its own folder.
const busConfig = `<busconfig>
  <type>session</type>
  <listen>unix:path=%[1]s/bus</listen>
  <servicedir>%[1]s/services</servicedir>
  <policy context="default">
    <allow send_destination="*" eavesdrop="true"/>
    <allow eavesdrop="true"/>
    <allow own="*"/>
  </policy>
</busconfig>`

func (d *Desktop) startBus() error {
	launchers := []string{"/usr/libexec/at-spi-bus-launcher", "/usr/lib/at-spi2-core/at-spi-bus-launcher", "/usr/lib/at-spi-bus-launcher"}
	found := slices.IndexFunc(launchers, func(path string) bool { return Missing(path) == nil })
	if found < 0 {
		return fmt.Errorf("at-spi2-core is %w", ErrMissing)
	}
	config := filepath.Join(d.dir, "bus.conf")
	service := "[D-BUS Service]\nName=org.a11y.Bus\nExec=" + launchers[found] + "\n"
	err := errors.Join(
		os.WriteFile(config, fmt.Appendf(nil, busConfig, d.dir), 0o600),
		os.Mkdir(filepath.Join(d.dir, "services"), 0o700),
		os.WriteFile(filepath.Join(d.dir, "services", "org.a11y.Bus.service"), []byte(service), 0o600))
	if err == nil {
		_, err = d.runUntil("unix:", "dbus-daemon", "--nofork", "--print-address", "--config-file="+config)
	}
	if err == nil {
		_, err = d.Output("dbus-send", "--session", "--print-reply", "--dest=org.a11y.Bus", "/org/a11y/bus", "org.a11y.Bus.GetAddress")
	}
	return err
}

func (d *Desktop) runUntil(prefix, name string, args ...string) (*Program, error) {
	p, err := d.Run(name, args...)
	if err == nil {
		_, err = p.Await(context.Background(), prefix)
	}
	return p, err
}

// Environ is the whole environment of a program on this desktop. As on most desktops, accessibility
// starts switched off: GTK shows its tree anyway, and Qt and Chromium wait to be asked.
func (d *Desktop) Environ() []string { return slices.Clone(d.environ) }

// Close ends all that was started, the X server last, and removes the files.
func (d *Desktop) Close() {
	d.mu.Lock()
	programs := d.programs
	d.programs = nil
	d.mu.Unlock()
	var stops sync.WaitGroup
	for _, p := range programs {
		if p != d.Server {
			stops.Go(p.Kill)
		}
	}
	stops.Wait()
	// Given time, the server removes its socket.
	d.children.Close()
	_ = os.RemoveAll(d.dir)
}

// Missing returns an error that wraps ErrMissing unless all the programs are installed.
func Missing(programs ...string) error {
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			return fmt.Errorf("%s is %w", program, ErrMissing)
		}
	}
	return nil
}

// Python is the system's own, which has the toolkits' bindings where one on PATH may not.
const Python = "/usr/bin/python3"

// MissingModules is Missing for Python's modules, such as tkinter, gi and PyQt5.
func MissingModules(modules ...string) error {
	for _, module := range modules {
		if exec.Command(Python, "-c", "import "+module).Run() != nil {
			return fmt.Errorf("the module %s of %s is %w", module, Python, ErrMissing)
		}
	}
	return nil
}
