package proc

import (
	"errors"
	"io"
	"testing"
	"time"
)

func TestGuardianSendsOnlyTheLastWill(t *testing.T) {
	m, err := Open("")
	if err != nil {
		t.Fatal(err)
	}
	server, socket, err := controlPair()
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	g, err := m.Guard(socket)
	if err := errors.Join(err, socket.Close()); err != nil {
		t.Fatal(err)
	}
	err = g.Leave(Bequest{Data: []byte("outdated")})
	m.Close()
	err = errors.Join(err, g.Leave(Bequest{Data: []byte("last ")}, Bequest{Pause: time.Millisecond, Data: []byte("words")}))
	g.Close()
	_ = server.SetDeadline(time.Now().Add(time.Minute))
	if got, readErr := io.ReadAll(server); string(got) != "last words" || err != nil || readErr != nil {
		t.Errorf("the server got %q, %v, %v", got, err, readErr)
	}
}
