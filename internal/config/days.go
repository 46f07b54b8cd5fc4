package config

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

// Days is how long something is kept.
type Days int

// Forever is the Days of what is never deleted.
const Forever Days = 0

func (d Days) String() string {
	if d == Forever {
		return "forever"
	}
	return strconv.Itoa(int(d))
}

// Retention declares a key that holds a number of days, or "forever". Only the owner can set it.
func Retention(name string, fallback Days, doc string) Key[Days] {
	const century = 36500
	key := newKey(name, "days|forever", fallback, doc, func(raw json.RawMessage) (Days, error) {
		text := strings.ToLower(scalar(raw))
		if slices.Contains([]string{"forever", "for ever", "always"}, text) {
			return Forever, nil
		}
		for _, unit := range []string{"days", "day", "d", ".0"} {
			if number, ok := strings.CutSuffix(text, unit); ok {
				text = strings.TrimSpace(number)
				break
			}
		}
		// Some programs mean "keep nothing" by 0 and others "keep all", so it is refused.
		days, err := strconv.Atoi(text)
		if err != nil || days < 1 || days > century {
			return Forever, wants(`a number of days from 1 to 36500, or "forever"`, raw)
		}
		return Days(days), nil
	})
	key.def.fromText = jsonOrString
	return key.FileOnly()
}
