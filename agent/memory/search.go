package memory

import (
	"context"
	"errors"

	"github.com/oa/oa/agent/recall"
	"github.com/oa/oa/internal/feature"
)

// Recall is the owner's search of memories, past conversations and archives.
func (*Bank) Recall(context.Context, *feature.Caller, recall.Query) (recall.Results, error) {
	return recall.Results{}, errors.ErrUnsupported
}
