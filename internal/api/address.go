package api

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/oa/oa/internal/config"
)

// The variables through which a conversation's command reaches the daemon.
const (
	SocketVariable = "OA_SOCKET"
	TokenVariable  = "OA_TOKEN"
)

// maxSocketPath is the shortest limit of the three systems, with room for the final NUL.
const maxSocketPath = 103

// SocketPath returns the daemon's socket: in the home, unless that path is too long for a socket.
func SocketPath(home config.Home) string {
	if path := filepath.Join(home.Dir, "oa.sock"); len(path) <= maxSocketPath {
		return path
	}
	// Not TMPDIR: every client must arrive at the same place.
	shared := "/tmp"
	if runtime.GOOS == "windows" {
		shared = os.TempDir()
	}
	sum := sha256.Sum256([]byte(home.Dir))
	return filepath.Join(shared, fmt.Sprintf("oa-%d-%s", os.Getuid(), hex.EncodeToString(sum[:8])), "oa.sock")
}

// TokenPath returns the file that holds the owner's token. Each daemon writes a new one.
func TokenPath(home config.Home) string { return filepath.Join(home.Dir, "token") }

// LockPath returns the file that a daemon keeps locked for as long as it runs.
func LockPath(home config.Home) string { return filepath.Join(home.Dir, "daemon.lock") }

// LogPath returns the file that holds the newest lines of the daemon's log.
func LogPath(home config.Home) string { return filepath.Join(home.Dir, "daemon.log") }
