package x11

import (
	"bufio"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"

	"github.com/jezek/xgb"

	"github.com/oa/oa/desktop/screen"
)

// order is the byte order that every connection asks for.
var order = binary.LittleEndian

const (
	// packetSize is that of an error, of an event, and of the head of a reply.
	packetSize = 32

	errorPacket, replyPacket, genericEvent = 0, 1, 35

	opGetInputFocus, opChangeKeyboardMapping = 43, 100
)

// A wire is a connection without xgb, for what that cannot do: write many requests
// as one, pass a descriptor, or read the endless reply of RECORD.
type wire struct {
	net.Conn
	in    *bufio.Reader
	setup []byte
}

// connect opens a wire and gets it admitted.
func connect(ctx context.Context, a address) (*wire, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, hungAfter, fmt.Errorf("%w: the X server at %s does not answer", screen.ErrGone, a.name))
	defer cancel()
	socket, err := a.dial(ctx)
	if err != nil {
		return nil, fmt.Errorf("no X server answers at DISPLAY=%s; run oa from a terminal on the desktop: %w", a.name, err)
	}
	w := &wire{Conn: socket, in: bufio.NewReaderSize(socket, 16<<10)}
	keep := context.AfterFunc(ctx, w.close)
	err = w.greet(a)
	if !keep() {
		err = context.Cause(ctx)
	}
	if err != nil {
		w.close()
		return nil, err
	}
	return w, nil
}

func (w *wire) greet(a address) error {
	scheme, cookie := "", a.cookie(w.RemoteAddr())
	if cookie != nil {
		scheme = cookieScheme
	}
	hello := slices.Concat([]byte{'l', 0}, u16(11, 0, len(scheme), len(cookie), 0), padded([]byte(scheme)), padded(cookie))
	if _, err := w.Write(hello); err != nil {
		return gone(err)
	}
	head, err := w.in.Peek(8)
	if err != nil {
		return gone(err)
	}
	w.setup = make([]byte, 8+4*int(order.Uint16(head[6:])))
	if _, err := io.ReadFull(w.in, w.setup); err != nil {
		return gone(err)
	}
	if w.setup[0] != 1 || len(w.setup) < 40 {
		return fmt.Errorf("the X server at %s refused oa (%s); set XAUTHORITY to the desktop's cookie file, which `xauth info` names there",
			a.name, strings.Trim(string(w.setup[8:]), "\x00\n "))
	}
	return nil
}

func (w *wire) close() { _ = w.Close() }

// client is the lowest of the connection's resource ids, which also stands for the connection.
func (w *wire) client() uint32 { return order.Uint32(w.setup[12:]) }

// next returns the next packet.
func (w *wire) next() ([]byte, error) {
	head, err := w.in.Peek(packetSize)
	if err != nil {
		return nil, gone(err)
	}
	size := packetSize
	if head[0] == replyPacket || head[0] == genericEvent {
		size += 4 * int(order.Uint32(head[4:]))
	}
	packet := make([]byte, size)
	if _, err := io.ReadFull(w.in, packet); err != nil {
		return nil, gone(err)
	}
	return packet, nil
}

// run has the server carry out requests, and returns the first error among them.
func (w *wire) run(requests []byte) error {
	if _, err := w.Write(slices.Concat(requests, request(opGetInputFocus, 0))); err != nil {
		return gone(err)
	}
	var refused error
	for {
		packet, err := w.next()
		switch {
		case err != nil:
			return err
		case packet[0] == replyPacket:
			return refused
		case packet[0] == errorPacket && refused == nil:
			refused = refusal(packet)
		}
	}
}

// ask returns the reply to the last of the requests, or the first error. After an error to an earlier one the wire is out of step.
func (w *wire) ask(requests []byte) ([]byte, error) {
	if _, err := w.Write(requests); err != nil {
		return nil, gone(err)
	}
	for {
		packet, err := w.next()
		switch {
		case err != nil || packet[0] == replyPacket:
			return packet, err
		case packet[0] == errorPacket:
			return nil, refusal(packet)
		}
	}
}

// A refusal is an error packet.
type refusal []byte

func (r refusal) SequenceId() uint16 { return order.Uint16(r[2:]) } //nolint:revive // xgb.Error spells it so.
func (r refusal) BadId() uint32      { return order.Uint32(r[4:]) } //nolint:revive // xgb.Error spells it so.
func (r refusal) Error() string {
	return fmt.Sprintf("the X server refused request %d.%d with error %d", r[10], order.Uint16(r[8:]), r[1])
}

func gone(cause error) error { return fmt.Errorf("%w: %w", screen.ErrGone, cause) }

// request encodes one. The second byte is an extension's own opcode, or a core request's first field.
func request(opcode, second byte, fields ...[]byte) []byte {
	body := padded(slices.Concat(fields...))
	return slices.Concat([]byte{opcode, second}, u16(1+len(body)/4), body)
}

func padded(data []byte) []byte {
	return slices.Concat(data, make([]byte, xgb.Pad(len(data))-len(data)))
}

func u16(values ...int) (data []byte) {
	for _, v := range values {
		data = order.AppendUint16(data, uint16(v))
	}
	return data
}

func u32[T ~uint32](values ...T) (data []byte) {
	for _, v := range values {
		data = order.AppendUint32(data, uint32(v))
	}
	return data
}
