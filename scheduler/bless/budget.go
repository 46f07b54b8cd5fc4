package bless

import (
	"database/sql"
	"errors"
	"log"
	"time"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/scheduler/desk"
)

var (
	itemTime   = config.Duration("bless.itemTime", 10*time.Minute, "How long blessed mode may work on one item.").Check(positive).FileOnly()
	itemTokens = config.Int("bless.itemTokens", 300_000, 1, "How many tokens it may use on one item.").FileOnly()
	itemMoney  = config.JSON("bless.itemMoney", 0.5, "How many US dollars it may spend on one item.").Check(positive).FileOnly()
	dayItems   = config.Int("bless.dayItems", 50, 1, "How many runs blessed mode may make in a day.").FileOnly()
	dayTime    = config.Duration("bless.dayTime", 4*time.Hour, "How long it may work in a day.").Check(positive).FileOnly()
	dayTokens  = config.Int("bless.dayTokens", 5_000_000, 1, "How many tokens it may use in a day.").FileOnly()
	dayMoney   = config.JSON("bless.dayMoney", 5.0, "How many US dollars it may spend in a day.").Check(positive).FileOnly()
)

func positive[T time.Duration | float64](value T) error {
	if value <= 0 {
		return errors.New("must be above zero")
	}
	return nil
}

// Settings lists the package's settings.
func Settings() []config.Setting {
	return []config.Setting{itemTime, itemTokens, itemMoney, dayItems, dayTime, dayTokens, dayMoney}
}

// A usage is a bound on runs, or what they have used.
type usage struct {
	runs int
	desk.Budget
}

type limits struct {
	item desk.Budget
	day  usage
}

func (m *Mode) limits() limits {
	values, err := m.c.Desk.Settings(desk.Maker{})
	if err != nil {
		log.Printf("blessed mode: using the default budgets: %v", err)
		values = nil
	}
	day := desk.Budget{Time: dayTime.Get(values), Tokens: dayTokens.Get(values), Money: dayMoney.Get(values)}
	item := desk.Budget{Time: min(itemTime.Get(values), day.Time), Tokens: min(itemTokens.Get(values), day.Tokens), Money: min(itemMoney.Get(values), day.Money)}
	return limits{item, usage{dayItems.Get(values), day}}
}

// lacking names the setting that leaves no room for one more item, or is "". An item gets its whole budget or waits
// for the next day, since it is not tried twice.
func (l limits) lacking(used usage) string {
	switch {
	case used.runs >= l.day.runs:
		return dayItems.Name()
	case used.Time+l.item.Time > l.day.Time:
		return dayTime.Name()
	case used.Tokens+l.item.Tokens > l.day.Tokens:
		return dayTokens.Name()
	case used.Money+l.item.Money > l.day.Money:
		return dayMoney.Name()
	}
	return ""
}

// today returns the bounds of the owner's day.
func (m *Mode) today() (begins, ends time.Time) {
	now := m.c.Clock.Now().In(m.c.Zone())
	midnight := func(days int) time.Time {
		noon := time.Date(now.Year(), now.Month(), now.Day()+days, 12, 0, 0, 0, now.Location())
		t := time.Date(noon.Year(), noon.Month(), noon.Day(), 0, 0, 0, 0, now.Location())
		if t.Day() != noon.Day() {
			// Daylight saving skips this midnight.
			_, t = t.ZoneBounds()
		}
		return t
	}
	return midnight(0), midnight(1)
}

func (m *Mode) usedToday() (used usage, err error) {
	begins, ends := m.today()
	err = m.c.DB.Each(func(rows *sql.Rows) error { return rows.Scan(&used.runs, &used.Time, &used.Tokens, &used.Money) },
		`SELECT count(*), coalesce(sum(took), 0), coalesce(sum(tokens), 0), total(money) FROM blessed_runs WHERE started >= ? AND started < ?`,
		begins.UnixMilli(), ends.UnixMilli())
	return used, err
}
