package reminders

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/oa/oa/internal/display"
)

// A Priority says how much an item matters.
type Priority string

// The priorities.
const (
	Low      Priority = "low"
	Normal   Priority = "normal"
	High     Priority = "high"
	Critical Priority = "critical"
)

func (p Priority) rank() int { return slices.Index([]Priority{Low, Normal, High, Critical}, p) }

// ParsePriority reads a priority in any letter case. "" is Normal.
func ParsePriority(text string) (Priority, error) {
	switch p := Priority(strings.ToLower(strings.TrimSpace(text))); p {
	case Low, Normal, High, Critical:
		return p, nil
	case "", "medium":
		return Normal, nil
	case "urgent":
		return Critical, nil
	}
	return "", fmt.Errorf("%q is no priority; use low, normal, high or critical", clip(text, 40))
}

// A State says how an item stands.
type State string

// The states. An item is open while it is Due or Attention.
const (
	// Waiting is a reminder whose time has not come, or that is snoozed.
	Waiting State = "waiting"
	// Due is a reminder that has rung and has not been completed.
	Due State = "due"
	// Attention is an item with no date.
	Attention State = "attention"
	Done      State = "done"
)

func (s State) open() bool { return s == Due || s == Attention }

// An Item is a reminder or an attention item.
type Item struct {
	ID       int64    `json:"id"`
	Message  string   `json:"message"`
	Context  string   `json:"context,omitempty"`
	Priority Priority `json:"priority"`
	Tags     []string `json:"tags,omitempty"`
	State    State    `json:"state"`
	// Due is when it rings or rang. It is zero for an attention item.
	Due     time.Time `json:"due,omitzero"`
	Snoozed bool      `json:"snoozed,omitempty"`
	// Repeats is the schedule of a repeating reminder in words, and Next the next time by that schedule.
	Repeats string    `json:"repeats,omitempty"`
	Next    time.Time `json:"next,omitzero"`
	// Missed counts the times of a repeating reminder before Due that the owner was not shown.
	Missed    int       `json:"missed,omitempty"`
	Created   time.Time `json:"created"`
	Completed time.Time `json:"completed,omitzero"`
	// Note is what blessed mode made of it.
	Note string `json:"note,omitempty"`
	// Untrusted names a stranger's text that a writer of its words or its note had read.
	Untrusted string `json:"untrusted,omitempty"`
}

// HasTag says whether the item has a tag, which must be in lower case.
func (it Item) HasTag(tag string) bool { return slices.Contains(it.Tags, tag) }

// compare puts first what wants the owner now, by priority, then what is to come, by time, then what is done, newest first.
func compare(a, b Item) int {
	group := func(it Item) int {
		if it.State.open() {
			return 0
		}
		return 1 + slices.Index([]State{Waiting, Done}, it.State)
	}
	if order := cmp.Compare(group(a), group(b)); order != 0 {
		return order
	}
	var order int
	switch a.State {
	case Waiting:
		order = cmp.Or(a.Due.Compare(b.Due), b.Priority.rank()-a.Priority.rank())
	case Done:
		order = b.Completed.Compare(a.Completed)
	default:
		dueFirst := func(it Item) int { return slices.Index([]State{Due, Attention}, it.State) }
		order = cmp.Or(b.Priority.rank()-a.Priority.rank(), dueFirst(a)-dueFirst(b), a.Due.Compare(b.Due))
	}
	return cmp.Or(order, cmp.Compare(a.ID, b.ID))
}

// The bounds on an item's text, in characters.
const (
	longestMessage = 500
	longestContext = 4000
	longestNote    = 4000
	longestTag     = 40
	mostTags       = 10
)

func cleanMessage(text string) (string, error) {
	text = display.Printable(strings.Join(strings.Fields(text), " "))
	if text == "" {
		return "", fmt.Errorf("the message is empty; say what it is about, such as %q", "call the dentist")
	}
	if length := utf8.RuneCountInString(text); length > longestMessage {
		return "", fmt.Errorf("the message has %d characters, and %d is the most; put the details in its context", length, longestMessage)
	}
	return text, nil
}

func cleanContext(text string) (string, error) {
	text = strings.TrimSpace(display.Printable(strings.ReplaceAll(text, "\r\n", "\n")))
	if length := utf8.RuneCountInString(text); length > longestContext {
		return "", fmt.Errorf("the context has %d characters, and %d is the most; put it in a file and name that", length, longestContext)
	}
	return text, nil
}

// cleanTags also takes "#work, home" as one entry.
func cleanTags(given []string) ([]string, error) {
	var tags []string
	for entry := range strings.SplitSeq(strings.ToLower(strings.Join(given, ",")), ",") {
		for word := range strings.SplitSeq(entry, "#") {
			tag := strings.Join(strings.Fields(word), "-")
			if utf8.RuneCountInString(tag) > longestTag || strings.ContainsFunc(tag, unicode.IsControl) {
				return nil, fmt.Errorf("%q cannot be a tag; use a word of at most %d characters", clip(tag, longestTag), longestTag)
			}
			if tag != "" {
				tags = append(tags, tag)
			}
		}
	}
	slices.Sort(tags)
	if tags = slices.Compact(tags); len(tags) > mostTags {
		return nil, fmt.Errorf("that is %d tags, and %d is the most", len(tags), mostTags)
	}
	return tags, nil
}

func clip(text string, most int) string {
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most-1]) + "…"
	}
	return text
}
