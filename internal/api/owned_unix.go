//go:build unix

package api

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
)

// CheckSocketDir fails if the socket's folder is not this user's alone. In /tmp,
// another user could have made it, and would be sent the client's environment.
func CheckSocketDir(socket string) error {
	dir := filepath.Dir(socket)
	info, err := os.Lstat(dir)
	if err != nil {
		return err
	}
	stat, ok := info.Sys().(*syscall.Stat_t)
	if !ok || !info.IsDir() || int(stat.Uid) != os.Getuid() || info.Mode().Perm()&0o022 != 0 {
		return fmt.Errorf("%s is not yours alone, so oa will not put its socket there; make it yours with mode 0700, or set OA_HOME to another folder", dir)
	}
	return nil
}
