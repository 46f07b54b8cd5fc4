package proc

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"
)

const (
	guardianFlag = "-oa.guardian"
	// guardianPatience is how long a server that has hung gets to read a will.
	guardianPatience = time.Minute
)

// A Bequest is bytes for a server, which are sent after a pause.
type Bequest struct {
	Pause time.Duration
	Data  []byte
}

// A Guardian is a process that outlives this one just long enough to send a server its last
// words, such as the release of the keys that were down. It needs Unix.
type Guardian struct {
	pipe  *os.File
	wills *json.Encoder
}

// Guard starts a Guardian with its own copy of a socket. Close of the Manager leaves it alone.
func (m *Manager) Guard(socket *os.File) (*Guardian, error) {
	m.starting.RLock()
	defer m.starting.RUnlock()
	if m.closed {
		return nil, ErrClosed
	}
	self, err := Self()
	if err != nil {
		return nil, err
	}
	theirs, ours, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	cmd := &exec.Cmd{Path: self, Args: []string{"oa-guardian", guardianFlag}, Stdin: theirs, ExtraFiles: []*os.File{socket}}
	if err := Detach(cmd); err != nil {
		_ = ours.Close()
		return nil, fmt.Errorf("start a guardian: %w", err)
	}
	return &Guardian{ours, json.NewEncoder(ours)}, nil
}

// Leave replaces what is sent when this process dies or calls Close. It fails once the guardian has been killed or is stuck.
func (g *Guardian) Leave(will ...Bequest) error {
	_ = g.pipe.SetWriteDeadline(time.Now().Add(killWait))
	return g.wills.Encode(will)
}

// Close has the will carried out, and does not wait for that.
func (g *Guardian) Close() { _ = g.pipe.Close() }

// guard is the life of a guardian.
func guard() {
	// A service manager signals the owner and its guardian alike.
	signal.Ignore(syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	_ = os.WriteFile("/proc/self/comm", []byte("oa-guardian"), 0)
	socket := os.NewFile(3, "server")
	server, err := net.FileConn(socket)
	if err != nil {
		return
	}
	hungUp := make(chan struct{})
	go func() {
		_, _ = io.Copy(io.Discard, server)
		close(hungUp)
	}()
	will := lastWill(os.Stdin)
	_ = server.SetDeadline(time.Now().Add(guardianPatience))
	for _, bequest := range will {
		time.Sleep(bequest.Pause)
		_, _ = server.Write(bequest.Data)
	}
	// A server may drop what it has not read from a client that is gone altogether.
	if half, ok := server.(interface{ CloseWrite() error }); ok && half.CloseWrite() == nil {
		<-hungUp
	}
}

func lastWill(from io.Reader) (last []Bequest) {
	for wills := json.NewDecoder(from); ; {
		var will []Bequest
		if wills.Decode(&will) != nil {
			return last
		}
		last = will
	}
}
