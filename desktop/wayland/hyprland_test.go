//go:build linux

package wayland

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestHyprlandWindows(t *testing.T) {
	replies := map[string]string{
		"j/monitors":     `[{"activeWorkspace": {"id": 1}, "specialWorkspace": {"id": 0}}]`,
		"j/activewindow": `{"address": "0xa"}`,
		"j/clients": `[
			{"address": "0xa", "mapped": true, "at": [-90, 5], "size": [80, 60], "workspace": {"id": 1}, "class": "Foot", "fullscreen": 0, "focusHistoryID": 0},
			{"address": "0xb", "mapped": true, "workspace": {"id": 2}, "floating": true, "fullscreen": false, "focusHistoryID": 1},
			{"address": "0xc", "mapped": true, "workspace": {"id": 1}, "floating": true, "fullscreen": false, "focusHistoryID": 2},
			{"address": "0xd", "mapped": false}]`,
	}
	c := &compositor{}
	d := open(t, append(c.start(t), "HYPRLAND_INSTANCE_SIGNATURE=x"))
	dir := filepath.Join(c.bus.Dir, "hypr", "x")
	check(t, os.MkdirAll(dir, 0o700))
	listener, err := net.Listen("unix", filepath.Join(dir, ".socket.sock"))
	check(t, err)
	defer listener.Close()
	commands := make(chan string, 10)
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			request := make([]byte, 200)
			n, _ := conn.Read(request)
			if command, ok := strings.CutPrefix(string(request[:n]), "/dispatch "); ok {
				commands <- command
			}
			_, _ = conn.Write([]byte(cmp.Or(replies[string(request[:n])], "ok")))
			_ = conn.Close()
		}
	}()
	windows, err := d.Windows(t.Context())
	check(t, err)
	var got []string
	for _, w := range windows {
		got = append(got, fmt.Sprintln(w.ID, w.App, w.Bounds, w.Focused, w.Hidden))
	}
	if !slices.Equal(got, []string{"0xc  (0,0)-(0,0) false false\n", "0xa foot (-90,5)-(-10,65) true false\n", "0xb  (0,0)-(0,0) false true\n"}) {
		t.Errorf("%q", got)
	}
	if err := d.Dismiss(t.Context(), "0xa;exit"); !errors.Is(err, errNoWindow) {
		t.Error(err)
	}
	check(t, d.Place(t.Context(), "0xa", image.Rect(1, 2, 31, 42)))
	for _, want := range []string{"setfloating address:0xa", "resizewindowpixel exact 30 40,address:0xa", "movewindowpixel exact 1 2,address:0xa"} {
		if command := <-commands; command != want {
			t.Errorf("%s, not %s", command, want)
		}
	}
}
