package daemon

import (
	"context"

	"github.com/oa/oa/agent/memory"
	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/agent/recall"
	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/feature"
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

var _ memory.Gate = (*gate)(nil)

func (g *gate) Caller() *feature.Caller { return g.caller }

func (g *gate) Right(effect tool.Effect) policy.Right { return g.rights.Load().Right(effect) }
