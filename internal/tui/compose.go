package tui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"

	"github.com/oa/oa/internal/tui/editor"
)

// compose hands the draft to the user's editor. An image stays attached as long as its words stay in the text.
func (m *model) compose() {
	program := cmp.Or(m.getenv("VISUAL"), m.getenv("EDITOR"), map[string]string{"windows": "notepad"}[runtime.GOOS], "vi")
	draft := m.editor.Draft()
	var text string
	edit := func(context.Context) (err error) {
		text, err = editElsewhere(program, draft.Text())
		return err
	}
	m.lend(edit, func(err error) step {
		return func() {
			if errors.Is(err, context.Canceled) {
				m.say("The message is unchanged.")
				return
			}
			if err != nil {
				m.say(fmt.Sprintf("The message is unchanged: %s failed (%v). $VISUAL or $EDITOR names the editor.", program, err))
				return
			}
			if strings.TrimRight(text, "\r\n") == strings.TrimRight(draft.Text(), "\r\n") {
				// The draft still knows which of its words were pasted.
				return
			}
			var edited editor.Draft
			for _, chip := range draft.Chips() {
				if before, after, found := strings.Cut(text, chip.Text); found {
					edited, text = slices.Concat(edited, draftOf(before), editor.Of(chip)), after
				}
			}
			m.editor.Set(append(edited, draftOf(strings.TrimRight(text, "\r\n"))...))
			m.stir()
		}
	})
}

func editElsewhere(program, text string) (string, error) {
	file, err := os.CreateTemp("", "oa-message-*.md")
	if err != nil {
		return "", err
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Close()); err != nil {
		return "", err
	}
	words := shellWords(program)
	if len(words) == 0 {
		return "", errors.New("that is no command")
	}
	cmd := exec.Command(words[0], append(words[1:], file.Name())...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Run(); err != nil {
		return "", err
	}
	edited, err := os.ReadFile(file.Name())
	return string(edited), err
}
