package sandbox

import (
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/oa/oa/internal/ondisk"
)

// mounts turns a layout into bubblewrap's arguments.
type mounts struct {
	args []string
	// files become the descriptors from 3 up.
	files []*os.File
	// made is the layout so far.
	made layout
}

func (m *mounts) build(l *layout) {
	m.args = []string{"--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"}
	if l.GPU {
		for _, device := range gpuDevices() {
			m.args = append(m.args, "--dev-bind", device, device)
		}
	}
	l.add(l.Socket, readable)
	l.sort()
	var seal []string
	for _, r := range l.Rules {
		outer := m.made.governing(r.Path)
		visible := outer.Access != hidden && outer.Access != private
		if r.Access == hidden && !visible || r.Access == exposed && visible {
			continue
		}
		switch outer.Access {
		case writable:
			m.pin(outer.Path, filepath.Dir(r.Path))
		case private:
			clearMountPoint(l.Temp, strings.TrimPrefix(r.Path, outer.Path))
		}
		switch {
		case r.Access == private:
			m.args = append(m.args, "--bind", l.Temp, r.Path)
		case r.Access == writable:
			m.args = append(m.args, "--bind", r.Path, r.Path)
		case r.Access != hidden:
			m.args = append(m.args, "--ro-bind", r.Path, r.Path)
		case ondisk.IsDir(r.Path):
			m.args = append(m.args, "--tmpfs", r.Path)
			seal = append(seal, "--remount-ro", r.Path)
		default:
			m.cover(r.Path)
		}
		m.made.add(r.Path, r.Access)
	}
	m.args = append(m.args, seal...)
}

// pin makes each folder from below root down to dir a mount point. Otherwise
// renaming one, such as .git, would carry the mounts inside it out of the way.
func (m *mounts) pin(root, dir string) {
	if len(dir) > len(root) {
		m.pin(root, filepath.Dir(dir))
		m.args = append(m.args, "--bind", dir, dir)
		m.made.add(dir, writable)
	}
}

// clearMountPoint removes a link that an earlier command left where bubblewrap would follow it.
func clearMountPoint(temp, path string) {
	first, _, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	if info, err := os.Lstat(filepath.Join(temp, first)); err == nil && !info.IsDir() {
		_ = os.Remove(filepath.Join(temp, first))
	}
}

// cover hides a file behind a device that cannot be opened. An .npmrc is
// replaced by its registry lines, without which installs go to the wrong server.
func (m *mounts) cover(path string) {
	if filepath.Base(path) == ".npmrc" {
		if r, w, err := os.Pipe(); err == nil {
			_, _ = io.WriteString(w, npmRegistries(readRegular(path)))
			_ = w.Close()
			m.args = append(m.args, "--ro-bind-data", strconv.Itoa(3+len(m.files)), path)
			m.files = append(m.files, r)
			return
		}
	}
	m.args = append(m.args, "--ro-bind", os.DevNull, path)
}

func npmRegistries(npmrc string) string {
	const pipeCapacity = 4096
	var kept strings.Builder
	for line := range strings.Lines(npmrc) {
		key, url, _ := strings.Cut(line, "=")
		key = strings.TrimSpace(key)
		if (key == "registry" || strings.HasSuffix(key, ":registry")) && !strings.ContainsAny(url, "@?") && kept.Len()+len(line) <= pipeCapacity {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

func (m *mounts) close() {
	for _, f := range m.files {
		_ = f.Close()
	}
}
