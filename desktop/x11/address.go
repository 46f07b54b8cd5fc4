package x11

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/oa/oa/internal/envlist"
)

const cookieScheme = "MIT-MAGIC-COOKIE-1"

// An address is where a server listens, and where its password is kept.
type address struct {
	// name is DISPLAY. A host that starts with a slash is a socket, as XQuartz has it.
	name, host     string
	number, screen int
	authority      string
}

func parseAddress(environ []string) (address, error) {
	a := address{name: envlist.Get(environ, "DISPLAY"), authority: envlist.Get(environ, "XAUTHORITY")}
	if a.name == "" {
		return a, errors.New("DISPLAY is not set; run oa from a terminal on the desktop")
	}
	if home := envlist.Get(environ, "HOME"); a.authority == "" && home != "" {
		a.authority = filepath.Join(home, ".Xauthority")
	}
	colon := strings.LastIndex(a.name, ":")
	number, screen, _ := strings.Cut(a.name[colon+1:], ".")
	n, numberErr := strconv.ParseUint(number, 10, 15)
	s, screenErr := strconv.ParseUint(cmp.Or(screen, "0"), 10, 8)
	if colon < 0 || numberErr != nil || screenErr != nil {
		return a, fmt.Errorf("DISPLAY is %q, which names no display; it should look like :0", a.name)
	}
	a.number, a.screen = int(n), int(s)
	if host := a.name[:colon]; host != "unix" && !strings.HasPrefix(host, "unix/") {
		a.host = strings.Trim(strings.TrimPrefix(host, "tcp/"), "[]")
	}
	return a, nil
}

func (a address) dial(ctx context.Context) (net.Conn, error) {
	var dialer net.Dialer
	switch {
	case strings.HasPrefix(a.host, "/"):
		return dialer.DialContext(ctx, "unix", fmt.Sprintf("%s:%d", a.host, a.number))
	case a.host != "":
		return dialer.DialContext(ctx, "tcp", net.JoinHostPort(a.host, strconv.Itoa(6000+a.number)))
	}
	path := fmt.Sprint("/tmp/.X11-unix/X", a.number)
	socket, err := dialer.DialContext(ctx, "unix", path)
	if err != nil {
		// The abstract socket is there for a service with a /tmp of its own.
		if abstract, abstractErr := dialer.DialContext(ctx, "unix", "@"+path); abstractErr == nil {
			return abstract, nil
		}
	}
	return socket, err
}

// cookie returns the password for the server at peer, or nil: many servers admit their own user without one.
func (a address) cookie(peer net.Addr) []byte {
	const internet, internet6, local, wild = 0, 6, 256, 65535
	family := uint16(local)
	host, _ := os.Hostname()
	if tcp, ok := peer.(*net.TCPAddr); ok && !tcp.IP.IsLoopback() {
		if family, host = internet6, string(tcp.IP); tcp.IP.To4() != nil {
			family, host = internet, string(tcp.IP.To4())
		}
	}
	if info, err := os.Stat(a.authority); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	data, _ := os.ReadFile(a.authority)
	for len(data) >= 2 {
		entryFamily := binary.BigEndian.Uint16(data)
		data = data[2:]
		var fields [4]string
		for i := range fields {
			if len(data) < 2 || len(data) < 2+int(binary.BigEndian.Uint16(data)) {
				return nil
			}
			end := 2 + int(binary.BigEndian.Uint16(data))
			fields[i], data = string(data[2:end]), data[end:]
		}
		entryHost, number, scheme, secret := fields[0], fields[1], fields[2], fields[3]
		if (entryFamily == wild || entryFamily == family && entryHost == host) &&
			(number == "" || number == strconv.Itoa(a.number)) && scheme == cookieScheme {
			return []byte(secret)
		}
	}
	return nil
}
