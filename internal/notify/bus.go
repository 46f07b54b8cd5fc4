package notify

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/godbus/dbus/v5"
)

const (
	service                 = "org.freedesktop.Notifications"
	path    dbus.ObjectPath = "/org/freedesktop/Notifications"
)

// escaper has only the entities that every server knows.
var escaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// tag finds what a server would obey that reads markup without saying so, as dunst does under some settings.
var tag = regexp.MustCompile(`<(/?[A-Za-z][^<>]*)>`)

// Buttons are those of a note on the screen.
type Buttons struct {
	conn    *dbus.Conn
	signals chan *dbus.Signal
	// server is the unique name of the program that shows the note with this id.
	server string
	id     uint32
	count  int
}

func (d Desktop) post(ctx context.Context, n Note) (*Buttons, error) {
	conn, err := d.Bus(ctx)
	if err != nil {
		return nil, err
	}
	// A write to a bus that has stopped reading ends only with the connection.
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	buttons, err := post(ctx, conn, n)
	if err != nil || buttons == nil {
		_ = conn.Close()
	}
	if err != nil {
		return nil, fmt.Errorf("no notification server answers on the session bus (%w); install one, such as dunst or mako", err)
	}
	return buttons, nil
}

func post(ctx context.Context, conn *dbus.Conn, n Note) (*Buttons, error) {
	server := conn.Object(service, path)
	var abilities []string
	if err := server.CallWithContext(ctx, service+".GetCapabilities", 0).Store(&abilities); err != nil {
		return nil, err
	}
	if slices.Contains(abilities, "body-markup") {
		n.Body = escaper.Replace(n.Body)
	} else {
		n.Body = tag.ReplaceAllString(n.Body, "‹$1›")
	}
	var actions []string
	var buttons *Buttons
	if len(n.Buttons) > 0 && slices.Contains(abilities, "actions") {
		var err error
		if buttons, err = listen(ctx, conn, len(n.Buttons)); err != nil {
			return nil, err
		}
		for i, label := range n.Buttons {
			actions = append(actions, strconv.Itoa(i), label)
		}
	}
	const serversChoice, untilDismissed = int32(-1), int32(0)
	life := serversChoice
	if n.Urgency >= High {
		life = untilDismissed
	}
	hints := map[string]dbus.Variant{"urgency": dbus.MakeVariant(map[Urgency]byte{Low: 0, Normal: 1, High: 1, Critical: 2}[n.Urgency])}
	var id uint32
	err := server.CallWithContext(ctx, service+".Notify", 0, "oa", uint32(0), "appointment-soon", n.Title, n.Body, actions, hints, life).Store(&id)
	if buttons != nil {
		buttons.id = id
	}
	return buttons, err
}

// listen comes before the note is shown, so that no press is missed.
func listen(ctx context.Context, conn *dbus.Conn, count int) (*Buttons, error) {
	b := &Buttons{conn: conn, signals: make(chan *dbus.Signal, 16), count: count}
	if err := conn.BusObject().CallWithContext(ctx, "org.freedesktop.DBus.GetNameOwner", 0, service).Store(&b.server); err != nil {
		return nil, err
	}
	conn.Signal(b.signals)
	return b, conn.AddMatchSignalContext(ctx, dbus.WithMatchSender(b.server), dbus.WithMatchInterface(service))
}

// Await returns the index of the button that was pressed. ok is false once the note has gone without that, or ctx has ended.
func (b *Buttons) Await(ctx context.Context) (pressed int, ok bool) {
	defer b.conn.Close()
	for {
		select {
		case <-ctx.Done():
			return 0, false
		case signal, open := <-b.signals:
			switch {
			case !open:
				return 0, false
			// Any program can address a signal to this connection, whatever it has subscribed to.
			case signal.Sender != b.server || len(signal.Body) < 2 || signal.Body[0] != b.id:
			case signal.Name == service+".NotificationClosed":
				return 0, false
			case signal.Name == service+".ActionInvoked":
				action, _ := signal.Body[1].(string)
				if i, err := strconv.Atoi(action); err == nil && i >= 0 && i < b.count {
					return i, true
				}
			}
		}
	}
}
