package tui

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"time"

	tea "charm.land/bubbletea/v2"
)

// ErrInterrupted means that a SIGINT from outside ended the terminal.
var ErrInterrupted = errors.New("interrupted")

// lend gives work the terminal as it was before the UI began. Ctrl+C is a signal there, and cancels only the work.
func (m *model) lend(work func(context.Context) error, then func(error) step) {
	m.do(tea.Exec(plainly(func() error {
		m.lent.Add(1)
		// A child can die of the signal before oa hears of it.
		defer time.AfterFunc(time.Second, func() { m.lent.Add(-1) })
		ctx, stop := signal.NotifyContext(m.ctx, os.Interrupt)
		defer stop()
		err := work(ctx)
		if err != nil && ctx.Err() != nil {
			return context.Canceled
		}
		return err
	}), func(err error) tea.Msg { return then(err) }))
}

// catchInterrupts takes SIGINT from the command line, whose handler would end the UI along with the work that it was lent to.
func (m *model) catchInterrupts(end context.CancelCauseFunc) {
	interrupts := make(chan os.Signal, 1)
	signal.Reset(os.Interrupt)
	signal.Notify(interrupts, os.Interrupt)
	go func() {
		defer signal.Stop(interrupts)
		for m.ctx.Err() == nil {
			select {
			case <-m.ctx.Done():
			case <-interrupts:
				if m.lent.Load() == 0 {
					end(ErrInterrupted)
				}
			}
		}
	}()
}

type plainly func() error

func (p plainly) Run() error        { return p() }
func (plainly) SetStdin(io.Reader)  {}
func (plainly) SetStdout(io.Writer) {}
func (plainly) SetStderr(io.Writer) {}
