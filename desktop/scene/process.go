package scene

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/oa/oa/agent/tool"
	webassets "github.com/oa/oa/assets/web"
	"github.com/oa/oa/internal/aim"
)

// processName is "" on a system with no /proc, where a window's App is its executable already.
func processName(pid int) string {
	program, _ := os.Readlink("/proc/" + strconv.Itoa(pid) + "/exe")
	name, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/comm")
	return strings.TrimSpace(string(name) + strings.TrimPrefix(filepath.Base(program), "."))
}

// privateProcess returns the name of a private program that is running, or "".
func (e *Eyes) privateProcess() string {
	if len(e.Private) == 0 {
		return ""
	}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil && e.isPrivate("", pid) {
			name, _, _ := strings.Cut(processName(pid), "\n")
			return name
		}
	}
	return ""
}

// Unguarded fails when a private program may be anywhere on the screen.
func (s *Scene) Unguarded() error {
	if !s.Blind {
		return nil
	}
	name := s.privateProcess()
	if w := s.first(func(w *Window) bool { return w.Private }); w != nil {
		name = w.Program
	}
	if name == "" {
		return nil
	}
	return fmt.Errorf("%s is running and is listed in desktop.private, and this desktop does not tell where its windows are; quit it first", name)
}

// commandRunners are the terminals and launchers whose names do not say so.
const commandRunners = "alacritty kitty foot footclient ghostty konsole yakuake guake tilda tilix ptyxis kgx console blackbox sakura rxvt urxvt " +
	"st st-256color rio contour warp hyper tabby cool-retro-term putty cmd conhost powershell pwsh mintty wsl " +
	"rofi wofi fuzzel dmenu krunner gmrun ulauncher albert xfce4-appfinder xfrun4 gnome-shell plasmashell spotlight raycast alfred"

// IsCommandRunner reports whether a program is a terminal or a launcher, or is unknown.
func IsCommandRunner(program string) bool {
	return program == tool.UnknownProgram || strings.Contains(program, "term") || slices.Contains(strings.Fields(commandRunners), program)
}

// RunsCommands reports whether input to a window may be taken as a command, as far as its tree has been walked.
// into is the control that gets the input, or nil for the focused one.
func (w *Window) RunsCommands(into *Item) bool {
	// oa's dashboard takes slash commands, with the owner's rights.
	if IsCommandRunner(w.Program) || strings.Contains(w.Title, webassets.Name) {
		return true
	}
	return slices.ContainsFunc(w.items, func(i *Item) bool {
		// Editors that are web pages have no role for their terminals, only a name.
		terminal := i.Role == aim.Terminal || i.Editable() && strings.HasPrefix(strings.ToLower(i.Name), "terminal")
		return terminal && (i == into || into == nil && i.Focused || into != nil && into.Box.Overlaps(i.Box))
	})
}
