package daemon

import (
	"context"
	"errors"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/models"
	"github.com/oa/oa/models/chat"
	"github.com/oa/oa/models/queue"
)

// ask is feature.Host.Ask.
func (d *daemon) ask(ctx context.Context, c *feature.Caller, q feature.Question) (string, error) {
	priority := models.PriorityOf(c)
	if q.Spare {
		priority = queue.Background
	}
	lease, err := d.models.Open(ctx, c, priority)
	if err != nil {
		return "", err
	}
	defer lease.Close()
	lease.Aside = true
	if server, _ := lease.Where(); q.Spare && server == "" {
		// oa's own engine has one slot, and asking it so would load the model.
		return "", feature.ErrNoSpareSlot
	}
	switch info, err := lease.Info(ctx); {
	case err != nil:
		return "", err
	case q.Spare && info.Slots < 2:
		return "", feature.ErrNoSpareSlot
	}
	request := chat.Request{
		Messages: []*chat.Message{{Role: chat.System, Text: q.System}, {Role: chat.User, Text: q.Text}},
		Schema:   q.Schema, MaxTokens: q.MaxTokens, Temperature: new(0.0),
	}
	reply, err := lease.Stream(ctx, request, func(chat.Delta) {})
	if errors.Is(err, chat.ErrNoSchema) {
		request.Schema = nil
		reply, err = lease.Stream(ctx, request, func(chat.Delta) {})
	}
	if err == nil && reply.Cut {
		err = errors.New("the model's answer was cut off by the output limit")
	}
	return reply.Text, err
}
