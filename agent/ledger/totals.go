package ledger

import (
	"cmp"
	"maps"
	"slices"

	"github.com/oa/oa/internal/feature"
)

// A Total is what one model has been used for, in all conversations.
type Total struct {
	Model string `json:"model"`
	// Place says where it runs. Tokens and Cost are worded as /cost words them.
	Place    string `json:"place"`
	Requests int    `json:"requests"`
	Tokens   string `json:"tokens"`
	Cost     string `json:"cost"`
}

// Totals returns the cost of all conversations, and each model's part, the dearest first.
func (l *Ledger) Totals(c *feature.Caller) (cost string, models []Total, err error) {
	a, err := l.account(c, true)
	byModel := map[tariff][]spending{}
	for _, s := range a.spent {
		key := tariff{host: s.host, model: s.model}
		byModel[key] = append(byModel[key], s)
	}
	for _, same := range slices.SortedFunc(maps.Values(byModel), func(x, y []spending) int {
		return cmp.Or(cmp.Compare(total(y).cost, total(x).cost), cmp.Compare(total(y).last, total(x).last))
	}) {
		one := total(same)
		models = append(models, Total{cmp.Or(one.model, "the server's model"), same[0].place(), one.requests, one.tokens(), one.money()})
	}
	return total(a.spent).money(), models, err
}
