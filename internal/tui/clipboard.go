package tui

import (
	"context"
	"os/exec"
	"runtime"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/oa/oa/internal/amount"
	"github.com/oa/oa/internal/display"
)

// copy asks the terminal to set the clipboard. Many ignore that, so the desktop's own program is tried as well.
func (m *model) copy(text string) {
	// Tabs stay, and codes go: the text may be pasted into a shell.
	if text = display.Clean(text); strings.TrimSpace(text) == "" {
		m.say("There is nothing to copy.")
		return
	}
	m.do(tea.SetClipboard(text))
	var programs []string
	for _, p := range []struct {
		fits    bool
		command string
	}{
		{m.getenv("TMUX") != "", "tmux load-buffer -w -"},
		{m.getenv("WAYLAND_DISPLAY") != "", "wl-copy"},
		{m.getenv("DISPLAY") != "", "xclip -selection clipboard"},
		{m.getenv("DISPLAY") != "", "xsel --clipboard --input"},
		{runtime.GOOS == "darwin" && m.getenv("SSH_TTY") == "", "pbcopy"},
	} {
		if p.fits {
			programs = append(programs, p.command)
		}
	}
	m.background(func() step {
		ctx, cancel := context.WithTimeout(m.ctx, 2*time.Second)
		defer cancel()
		for _, program := range programs {
			words := strings.Fields(program)
			cmd := exec.CommandContext(ctx, words[0], words[1:]...)
			cmd.Stdin = strings.NewReader(text)
			// Most of them are not installed, and the terminal may have done the job.
			_ = cmd.Run()
		}
		return func() { m.say("Copied " + amount.Of(lineCount(text), "line") + ".") }
	})
}
