package price

import (
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/oa/oa/assets"
)

// A List is the providers' public prices on one day.
type List struct {
	Source    string     `json:"source"`
	Date      string     `json:"date"`
	Providers []Provider `json:"providers"`
}

// A Provider sells models.
type Provider struct {
	Name  string   `json:"name"`
	Hosts []string `json:"hosts"`
	// SourceName is what the list's source calls it.
	SourceName string `json:"sourceName"`
	// Models has, for each name in lower case, its rates from the shortest prompt up.
	Models map[string][]Rate `json:"models"`
}

// Builtin returns the list that comes with oa. It is not read until a hosted model is used.
var Builtin = sync.OnceValue(func() List {
	var list List
	if err := json.Unmarshal(assets.Prices, &list); err != nil {
		panic(err)
	}
	return list
})

func (l List) at(host string) Provider {
	for _, p := range l.Providers {
		if slices.Contains(p.Hosts, host) {
			return p
		}
	}
	return Provider{}
}

var snapshotDate = regexp.MustCompile(`[-@]20\d\d-?[01]\d-?[0-3]\d$`)

func undated(name string) string {
	const longest = len("-2006-01-02")
	tail := max(len(name)-longest, 0)
	if at := snapshotDate.FindStringIndex(name[tail:]); at != nil {
		return name[:tail+at[0]]
	}
	return name
}

// find returns a model's rates, or nil. A name that is not listed may differ from listed ones
// in its date, or lack their maker, provided that all of those cost the same.
func (p Provider) find(model string) (found []Rate) {
	if rates, ok := p.Models[model]; ok {
		return rates
	}
	for _, prefix := range []string{"models/", p.Name + "/"} {
		if bare, ok := strings.CutPrefix(model, prefix); ok {
			return p.find(bare)
		}
	}
	model = undated(model)
	for name, rates := range p.Models {
		if !strings.Contains(model, "/") {
			name = name[strings.LastIndexByte(name, '/')+1:]
		}
		if !strings.HasPrefix(name, model) || undated(name) != model {
			continue
		}
		if found != nil && !reflect.DeepEqual(found, rates) {
			return nil
		}
		found = rates
	}
	return found
}
