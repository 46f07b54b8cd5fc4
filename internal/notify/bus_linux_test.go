package notify

import (
	"context"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/godbus/dbus/v5"

	"github.com/oa/oa/desktop/session/bustest"
	"github.com/oa/oa/internal/notify/notifytest"
)

func on(bus *bustest.Bus) Desktop {
	return Desktop{Bus: func(context.Context) (*dbus.Conn, error) { return dbus.Connect(bus.Address) }}
}

func show(t *testing.T, bus *bustest.Bus, n Note) *Buttons {
	t.Helper()
	buttons, err := on(bus).Show(t.Context(), n)
	if err != nil {
		t.Fatal(err)
	}
	return buttons
}

func TestBusGetsNoMarkupWhateverItSaysItReads(t *testing.T) {
	for ability, want := range map[string]string{"body-markup": "&lt;b&gt;R&amp;D\uFFFD", "body": "‹b›R&D\uFFFD"} {
		bus := bustest.Start(t)
		server := notifytest.Serve(t, bus.Own(notifytest.Name), ability)
		buttons := show(t, bus, Note{Title: "two\nlines\x00", Body: "<b>R&D\x00\xff", Buttons: []string{"Done"}})
		if b := server.Bubbles()[0]; b.Summary != "two lines" || b.Body != want || len(b.Actions) > 0 || buttons != nil {
			t.Errorf("with %s: %+v", ability, b)
		}
	}
}

func TestBusUrgencyAndLength(t *testing.T) {
	bus := bustest.Start(t)
	server := notifytest.Serve(t, bus.Own(notifytest.Name))
	for i, c := range []struct {
		urgency Urgency
		hint    byte
		timeout int32
	}{{Low, 0, -1}, {Normal, 1, -1}, {High, 1, 0}, {Critical, 2, 0}} {
		show(t, bus, Note{Title: "t", Body: strings.Repeat("é", 100_000), Urgency: c.urgency})
		if b := server.Bubbles()[i]; b.Urgency != c.hint || b.Timeout != c.timeout || utf8.RuneCountInString(b.Body) != bodyLength {
			t.Errorf("urgency %d gives hint %d, timeout %d and %d bytes", c.urgency, b.Urgency, b.Timeout, len(b.Body))
		}
	}
}

func TestBusButtonsHeedOnlyTheirOwnNoteAndServer(t *testing.T) {
	bus := bustest.Start(t)
	server := notifytest.Serve(t, bus.Own(notifytest.Name), "actions")
	note := Note{Title: "t", Buttons: []string{"Done", "Later"}}
	first, second := show(t, bus, note), show(t, bus, note)
	bubbles := server.Bubbles()

	other := bus.Own()
	other.Send(&dbus.Message{Type: dbus.TypeSignal, Body: []any{bubbles[0].ID, "0"}, Headers: map[dbus.HeaderField]dbus.Variant{
		dbus.FieldPath: dbus.MakeVariant(path), dbus.FieldInterface: dbus.MakeVariant(service), dbus.FieldMember: dbus.MakeVariant("ActionInvoked"),
		dbus.FieldDestination: dbus.MakeVariant(first.conn.Names()[0]), dbus.FieldSignature: dbus.MakeVariant(dbus.SignatureOf(uint32(0), "")),
	}}, nil)
	// The bus has passed that on by the time it answers this.
	if err := other.BusObject().Call("org.freedesktop.DBus.GetId", 0).Err; err != nil {
		t.Fatal(err)
	}
	server.Press(bubbles[1], "Later")
	server.Dismiss(bubbles[0])
	if i, ok := first.Await(t.Context()); ok {
		t.Errorf("a dismissed note had button %d pressed", i)
	}
	if i, ok := second.Await(t.Context()); !ok || i != 1 {
		t.Errorf("pressed %d, %t", i, ok)
	}
}

func TestBusWithNoServerOrOneThatHangs(t *testing.T) {
	bus := bustest.Start(t)
	if _, err := on(bus).Show(t.Context(), Note{Title: "t"}); err == nil || !strings.Contains(err.Error(), "install one") {
		t.Errorf("with no server: %v", err)
	}
	ctx, giveUp := context.WithCancel(t.Context())
	hang := func() ([]string, *dbus.Error) {
		giveUp()
		<-t.Context().Done()
		return nil, nil
	}
	if err := bus.Own(service).ExportMethodTable(map[string]any{"GetCapabilities": hang}, path, service); err != nil {
		t.Fatal(err)
	}
	if _, err := on(bus).Show(ctx, Note{Title: "t"}); err == nil {
		t.Error("a server that hangs has shown a note")
	}
}
