package daemon

import (
	"context"

	"github.com/oa/oa/agent/memory"
	"github.com/oa/oa/agent/recall"
	"github.com/oa/oa/internal/api"
)

func (f *features) addMemory() {
	f.memory = new(memory.Bank)
	f.add(f.memory)
}

func (d *daemon) recall(ctx context.Context, query api.RecallQuery) (recall.Results, error) {
	c, err := d.caller(query.Place)
	if err != nil {
		return recall.Results{}, err
	}
	return d.memory.Recall(ctx, c, query.Query)
}
