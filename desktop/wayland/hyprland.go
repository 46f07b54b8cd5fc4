//go:build linux

package wayland

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"image"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/oa/oa/desktop/screen"
	"github.com/oa/oa/internal/envlist"
)

// hyprland is the socket behind hyprctl.
type hyprland struct{ socket controlSocket }

func (d *display) findHyprland(ctx context.Context) (hyprland, bool) {
	instance := envlist.Get(d.environ, "HYPRLAND_INSTANCE_SIGNATURE")
	socket := controlSocket(filepath.Join(envlist.Get(d.environ, "XDG_RUNTIME_DIR"), "hypr", instance, ".socket.sock"))
	return hyprland{socket}, instance != "" && socket.serves(ctx, d)
}

func askHyprland[T any](ctx context.Context, h hyprland, what string) (answer T, err error) {
	reply, err := h.socket.exchange(ctx, []byte("j/"+what), io.ReadAll)
	if err == nil {
		if err = json.Unmarshal(reply, &answer); err != nil {
			err = fmt.Errorf("read Hyprland's %s: %w", what, err)
		}
	}
	return answer, err
}

type hyprWorkspace struct{ ID int }

type hyprClient struct {
	Address, Class, Title            string
	PID                              int
	At, Size                         [2]int
	Mapped, Hidden, Floating, Pinned bool
	Workspace                        hyprWorkspace
	// Fullscreen is a number, or in older versions a boolean.
	Fullscreen json.RawMessage
	// FocusHistoryID is 0 for the window that had the focus last.
	FocusHistoryID int
}

type hyprMonitor struct{ ActiveWorkspace, SpecialWorkspace hyprWorkspace }

func (c hyprClient) layer(monitors []hyprMonitor) layer {
	special := slices.ContainsFunc(monitors, func(m hyprMonitor) bool { return m.SpecialWorkspace == c.Workspace })
	active := slices.ContainsFunc(monitors, func(m hyprMonitor) bool { return m.ActiveWorkspace == c.Workspace })
	switch {
	case c.Hidden || !special && !active && !c.Pinned:
		return hiddenLayer
	case special || c.Pinned:
		return overLayer
	case !slices.Contains([]string{"", "0", "false"}, string(c.Fullscreen)):
		return fullscreenLayer
	case c.Floating:
		return floatingLayer
	}
	return tiledLayer
}

// Windows takes the order of focus for the order within a layer, which Hyprland does not give.
func (h hyprland) Windows(ctx context.Context) (windows []screen.Window, err error) {
	clients, err := askHyprland[[]hyprClient](ctx, h, "clients")
	if err != nil {
		return nil, err
	}
	monitors, err := askHyprland[[]hyprMonitor](ctx, h, "monitors")
	if err != nil {
		return nil, err
	}
	active, err := askHyprland[hyprClient](ctx, h, "activewindow")
	if err != nil {
		return nil, err
	}
	slices.SortFunc(clients, func(a, b hyprClient) int {
		return cmp.Or(cmp.Compare(b.layer(monitors), a.layer(monitors)), cmp.Compare(a.FocusHistoryID, b.FocusHistoryID))
	})
	for _, c := range clients {
		if bounds := (box{c.At[0], c.At[1], c.Size[0], c.Size[1]}).rectangle(); c.Mapped {
			windows = append(windows, screen.Window{
				ID: c.Address, Title: c.Title, App: strings.ToLower(c.Class), PID: max(c.PID, 0), Bounds: bounds, Frame: bounds,
				Focused: c.Address == active.Address, Hidden: c.layer(monitors) == hiddenLayer,
			})
		}
	}
	return windows, nil
}

// dispatch ends each command with the window. It takes only a listed id, since a command can start programs.
func (h hyprland) dispatch(ctx context.Context, id string, commands ...string) error {
	clients, err := askHyprland[[]hyprClient](ctx, h, "clients")
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(clients, func(c hyprClient) bool { return c.Address == id }) {
		return errNoWindow
	}
	for _, command := range commands {
		reply, err := h.socket.exchange(ctx, []byte("/dispatch "+command+"address:"+id), io.ReadAll)
		if err != nil {
			return err
		}
		if answer := strings.TrimSpace(string(reply)); answer != "ok" {
			return fmt.Errorf("the compositor refused: %s", answer)
		}
	}
	return nil
}

func (h hyprland) Focus(ctx context.Context, id string) error {
	return h.dispatch(ctx, id, "focuswindow ", "alterzorder top,")
}

func (h hyprland) Place(ctx context.Context, id string, frame image.Rectangle) error {
	return h.dispatch(ctx, id, "setfloating ",
		fmt.Sprintf("resizewindowpixel exact %d %d,", frame.Dx(), frame.Dy()), fmt.Sprintf("movewindowpixel exact %d %d,", frame.Min.X, frame.Min.Y))
}

func (h hyprland) Dismiss(ctx context.Context, id string) error {
	return h.dispatch(ctx, id, "closewindow ")
}
