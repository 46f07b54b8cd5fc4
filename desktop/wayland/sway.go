//go:build linux

package wayland

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"io"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/oa/oa/desktop/screen"
	"github.com/oa/oa/internal/envlist"
)

const (
	swayMagic                               = "i3-ipc"
	swayCommand, swaySubscribe, swayGetTree = 0, 2, 4
	mostSwayReply                           = 64 << 20
)

// sway is its IPC.
type sway struct{ socket controlSocket }

func (d *display) findSway(ctx context.Context) (sway, bool) {
	usual := filepath.Join(filepath.Dir(d.socket), fmt.Sprintf("sway-ipc.%d.%d.sock", d.compositor.Uid, d.compositor.Pid))
	for _, path := range []string{envlist.Get(d.environ, "SWAYSOCK"), usual} {
		if socket := controlSocket(path); path != "" && socket.serves(ctx, d) {
			return sway{socket}, true
		}
	}
	return sway{}, false
}

func swayMessage(kind uint32, payload string) []byte {
	message := binary.NativeEndian.AppendUint32([]byte(swayMagic), uint32(len(payload)))
	return append(binary.NativeEndian.AppendUint32(message, kind), payload...)
}

func readSway(from io.Reader) ([]byte, error) {
	header := make([]byte, len(swayMagic)+8)
	if _, err := io.ReadFull(from, header); err != nil {
		return nil, err
	}
	size := binary.NativeEndian.Uint32(header[len(swayMagic):])
	if string(header[:len(swayMagic)]) != swayMagic || size > mostSwayReply {
		return nil, errors.New("SWAYSOCK is not sway's socket")
	}
	payload := make([]byte, size)
	_, err := io.ReadFull(from, payload)
	return payload, err
}

func askSway[T any](ctx context.Context, s sway, kind uint32, payload string) (answer T, err error) {
	reply, err := s.socket.exchange(ctx, swayMessage(kind, payload), readSway)
	if err == nil {
		if err = json.Unmarshal(reply, &answer); err != nil {
			err = fmt.Errorf("read sway's answer: %w", err)
		}
	}
	return answer, err
}

func (s sway) run(ctx context.Context, command string) error {
	outcomes, err := askSway[[]struct {
		Success bool
		Error   string
	}](ctx, s, swayCommand, command)
	for _, outcome := range outcomes {
		switch {
		case strings.HasPrefix(outcome.Error, "No matching node"):
			return errNoWindow
		case !outcome.Success:
			return fmt.Errorf("sway refused: %s", outcome.Error)
		}
	}
	return err
}

// runOn takes only a number as id, since a command can start programs.
func (s sway) runOn(ctx context.Context, id, command string) error {
	if n, err := strconv.ParseUint(id, 10, 63); err != nil || n == 0 {
		return errNoWindow
	}
	return s.run(ctx, "[con_id="+id+"] "+command)
}

func (s sway) Windows(ctx context.Context) ([]screen.Window, error) {
	root, err := askSway[swayNode](ctx, s, swayGetTree, "")
	return root.windows(), err
}

func (s sway) Focus(ctx context.Context, id string) error { return s.runOn(ctx, id, "focus") }

// Place takes the window out of the tiling, where it has no say in its place.
func (s sway) Place(ctx context.Context, id string, frame image.Rectangle) error {
	return s.runOn(ctx, id, fmt.Sprintf("fullscreen disable, floating enable, resize set %d px %d px, move absolute position %d %d",
		frame.Dx(), frame.Dy(), frame.Min.X, frame.Min.Y))
}

func (s sway) Dismiss(ctx context.Context, id string) error { return s.runOn(ctx, id, "kill") }
