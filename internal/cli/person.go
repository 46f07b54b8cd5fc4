package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"sync"

	"github.com/muesli/cancelreader"
	"golang.org/x/term"

	"github.com/oa/oa/internal/display"
	"github.com/oa/oa/internal/feature"
)

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// A person is whoever sits at the terminal, if anyone does.
type person struct {
	once sync.Once
	// keys is the keyboard, which is not stdin when a task is piped in.
	keys *os.File
	// line takes the result of the read in progress. Not every read can be cancelled, so one that
	// outlives its question serves the next.
	line chan string
}

func (p *person) present() bool {
	p.once.Do(func() {
		switch info, err := os.Stdin.Stat(); {
		case !isTerminal(os.Stderr):
		case isTerminal(os.Stdin):
			p.keys = os.Stdin
		case err == nil && info.Mode()&os.ModeCharDevice != 0:
			// "</dev/null" is how a script says that nobody will answer.
		case runtime.GOOS == "windows":
			p.keys, _ = os.Open("CONIN$")
		default:
			p.keys, _ = os.Open("/dev/tty")
		}
	})
	return p.keys != nil
}

// ask returns a line, or "" when ctx ends or the keyboard closes.
func (p *person) ask(ctx context.Context, question string) string {
	// Keys that were pressed before the question showed must not answer it.
	discardTyped(p.keys)
	if p.line == nil || len(p.line) > 0 {
		line := make(chan string, 1)
		p.line = line
		keys := io.Reader(p.keys)
		// A read that is left over would take keys from the terminal UI. On Windows this reader would switch the echo off.
		if runtime.GOOS != "windows" {
			if reader, err := cancelreader.NewReader(p.keys); err == nil {
				keys = reader
				defer p.endRead(reader)
			}
		}
		go func() {
			text, _ := bufio.NewReader(keys).ReadString('\n')
			line <- strings.TrimSpace(text)
		}()
	}
	fmt.Fprint(os.Stderr, question+" ")
	select {
	case text := <-p.line:
		p.line = nil
		return text
	case <-ctx.Done():
		fmt.Fprintln(os.Stderr)
		return ""
	}
}

func (p *person) endRead(reader cancelreader.CancelReader) {
	if p.line != nil && reader.Cancel() {
		<-p.line
		p.line = nil
	}
	_ = reader.Close()
}

func (p *person) agrees(ctx context.Context, question string) bool {
	answer := strings.ToLower(p.ask(ctx, printable(question)+" [y/N]"))
	return answer == "y" || answer == "yes"
}

// console lets an install ask, with --yes as the answer given beforehand.
func (a *app) console(ctx context.Context) feature.Console {
	terminal := a.person.present()
	return feature.Console{Out: a.stderr, Terminal: terminal, Unanswered: !terminal && !a.yes, Confirm: func(question string) error {
		switch {
		case a.yes:
			a.notify(question + " Yes (--yes).")
		case !terminal:
			return feature.Usagef("%s There is no terminal to ask in; pass --yes to agree", question)
		case !a.person.agrees(ctx, question):
			return feature.ErrDeclined
		}
		return nil
	}}
}

// printable keeps text from a model or a file from sending codes to the terminal, or turning a line round.
func printable(text string) string { return display.Printable(text) }
