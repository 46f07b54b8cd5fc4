package ledger

import (
	"slices"
	"time"
)

// An account is the figures of a conversation, of a part of one, or of many.
type account struct {
	spent         []spending
	tools         []toolUse
	turns, rounds int
	// working is the wall time of the turns, without their waits for a person.
	working time.Duration
}

// A tariff is what requests must share to be added up.
type tariff struct {
	host, model string
	// source says where the price is from, and is "" where there was none.
	source string
	// counted is false where the server gave no counts.
	counted bool
}

type spending struct {
	tariff
	requests, estimated   int
	input, cached, output int
	cost                  float64
	// last is the time of the newest request, in Unix nanoseconds.
	last int64
}

func (s *spending) add(more spending) {
	s.requests, s.estimated = s.requests+more.requests, s.estimated+more.estimated
	s.input, s.cached, s.output = s.input+more.input, s.cached+more.cached, s.output+more.output
	s.cost, s.last = s.cost+more.cost, max(s.last, more.last)
}

type toolUse struct {
	name          string
	calls, failed int
}

func (a *account) spend(more spending) {
	if at := slices.IndexFunc(a.spent, func(s spending) bool { return s.tariff == more.tariff }); at >= 0 {
		a.spent[at].add(more)
	} else {
		a.spent = append(a.spent, more)
	}
}

func (a *account) use(more toolUse) {
	if at := slices.IndexFunc(a.tools, func(u toolUse) bool { return u.name == more.name }); at >= 0 {
		a.tools[at].calls += more.calls
		a.tools[at].failed += more.failed
	} else {
		a.tools = append(a.tools, more)
	}
}

func (a *account) add(more account) {
	for _, s := range more.spent {
		a.spend(s)
	}
	for _, u := range more.tools {
		a.use(u)
	}
	a.turns, a.rounds, a.working = a.turns+more.turns, a.rounds+more.rounds, a.working+more.working
}

// A sum adds up spendings of any tariff. Its model is the one that was used last.
type sum struct {
	spending
	// uncounted and unpriced are the requests that the tokens and the cost leave out.
	uncounted, unpriced int
}

func total(spent []spending) (all sum) {
	for _, s := range spent {
		if s.last >= all.last {
			all.model = s.model
		}
		if !s.counted {
			all.uncounted += s.requests
		}
		if s.source == "" {
			all.unpriced += s.requests
		}
		all.add(s)
	}
	return all
}
