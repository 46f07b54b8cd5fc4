package when

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A phrase is what the words said, before it is judged as a whole.
type phrase struct {
	// said holds the words of each kind of clause that was read.
	said map[string]string
	zone *time.Location
	// repeats is set by "every" and its like, mayRepeat by "of the month" or a list of days, and once by "once".
	repeats, mayRepeat, once bool
	interval, delay, lasting stretch
	// shift moves the moment, as in "3 days before friday". often is the count in "twice a day".
	shift  stretch
	often  int
	times  []clock
	parts  []dayPart
	window []clock
	// past is the minutes after the hour, in "every hour at :15".
	past []int
	dates
	start, until *phrase
	runs         int
}

func (p *phrase) has(kinds ...string) bool {
	return slices.ContainsFunc(kinds, func(kind string) bool { return p.said[kind] != "" })
}

// A reader takes clauses from tokens, in any order. Each kind may come once.
type reader struct {
	phrase
	tokens []token
	at     int
	err    error
	// wary is set where other words stand beside the schedule: in "9am Paris hotel", Paris is no zone.
	wary bool
	// inner is set for the moment after "starting" or "until".
	inner bool
}

type clause struct {
	kind string
	read func() bool
}

func (r *reader) clauses() []clause {
	return []clause{
		{"interval", r.readOften}, {"interval", r.readInterval}, {"window", r.readWindow}, {"except", r.readExcept}, {"past", r.readPast}, {"date", r.readDate},
		{"day", r.readNamedDay}, {"period", r.readPeriod}, {"runs", r.readRuns}, {"time", r.readTimes},
		{"shift", r.readShift}, {"delay", r.readDelay},
		{"dates", r.readMonthDays}, {"weekdays", r.readWeekdays}, {"months", r.readMonths}, {"year", r.readYear},
		{"part", r.readParts}, {"start", r.readStart}, {"until", r.readUntil}, {"zone", r.readZone},
	}
}

// read takes all the clauses it can, and stops before the first token that belongs to none.
// It returns the position of the word that stopped it.
func (r *reader) read() (stuck int) {
	r.said = map[string]string{}
	clauses := r.clauses()
	for r.err == nil {
		from, before := r.at, r.phrase
		for !slices.ContainsFunc(clauses, r.try) && r.err == nil {
			if !r.readLink() {
				stuck, r.at, r.phrase = r.at, from, before
				return stuck
			}
		}
	}
	return r.at
}

func (r *reader) try(c clause) bool {
	if r.err != nil || r.inner && (r.has(c.kind) || slices.Contains([]string{"interval", "window", "except", "start", "until", "runs"}, c.kind)) {
		return false
	}
	from, before := r.at, r.phrase
	if !c.read() || r.inner && r.repeats {
		r.at, r.phrase = from, before
		return false
	}
	words := written(r.tokens[from:r.at])
	if r.has(c.kind) {
		r.fail(ErrNoSchedule, "%q and %q do not fit in one schedule; list days and times together, as in \"mon and fri at 9 and 17\", or make two", r.said[c.kind], words)
	}
	r.said[c.kind] = words
	return true
}

// readLink takes a word that only leads to a clause.
func (r *reader) readLink() bool {
	switch {
	case r.wary && r.belongsOutside():
		return false
	case !r.inner && r.take("every"):
		r.repeats = true
	case r.take("once"):
		r.once = true
	default:
		return r.take("on", "at", "in", "the", "of", "and", "this", "coming", "during", "only", "around", "about", "by") || !r.wary && r.take("run", "repeat")
	}
	return true
}

// belongsOutside spots a link that is part of the words beside the schedule: "turn it on tomorrow", "check in at 5", "in the sun".
func (r *reader) belongsOutside() bool {
	word, next := r.peek(0), r.peek(1)
	switch word {
	case "on", "in", "the", "this", "by":
		return presets[next] != "" || (word == "in" || word == "the") && isWeekday(next) && r.peek(2) != "after" ||
			slices.Contains([]string{"at", "in", "on", "every", "today", "tonight", "tomorrow"}, next)
	case "of", "and", "about", "around", "only", "coming":
		return r.at == 0
	}
	return false
}

func (r *reader) fail(kind error, format string, args ...any) {
	r.err = cmp.Or(r.err, refuse(kind, format, args...))
}

func (r *reader) token(ahead int) token {
	if i := r.at + ahead; i >= 0 && i < len(r.tokens) {
		return r.tokens[i]
	}
	return token{}
}

func (r *reader) peek(ahead int) string { return r.token(ahead).text }

// take moves past the first of the choices that comes next. A choice may be several words.
func (r *reader) take(choices ...string) bool {
	for _, choice := range choices {
		for n, rest, more := 0, choice, true; more; n++ {
			var word string
			if word, rest, more = strings.Cut(rest, " "); word != r.peek(n) {
				break
			} else if !more {
				r.at += n + 1
				return true
			}
		}
	}
	return false
}

func (r *reader) number(low, high int) (int, bool) {
	n, err := strconv.Atoi(r.peek(0))
	if err != nil || n < low || n > high {
		return 0, false
	}
	r.at++
	return n, true
}

// readList reads one item, and more for as long as they follow. An item that fails must have changed nothing but the position.
func (r *reader) readList(item func(first bool) bool) bool {
	for first := true; ; first = false {
		from := r.at
		if !first {
			r.take("and")
		}
		if !item(first) {
			r.at = from
			return !first
		}
	}
}

// joined reports whether a comma or "and" leads to the next token.
func (r *reader) joined() bool { return r.token(0).listed || r.peek(-1) == "and" }

func (r *reader) readStart() bool {
	if !r.take("starting from", "starting", "starts", "start", "from", "as of") {
		return false
	}
	r.start = r.readInner()
	return r.start != nil
}

func (r *reader) readUntil() (ok bool) {
	if r.take("for the next", "for") {
		r.lasting, ok = r.stretch()
		return ok
	}
	if !r.take("until", "ending") && (r.start == nil || !r.take("to")) {
		return false
	}
	r.until = r.readInner()
	return r.until != nil
}

func (r *reader) readInner() *phrase {
	inner := reader{tokens: r.tokens, at: r.at, wary: r.wary, inner: true}
	inner.read()
	r.err = cmp.Or(r.err, inner.err)
	if inner.at == r.at || inner.zone != nil && (len(inner.said) == 1 || r.zone != nil && r.zone.String() != inner.zone.String()) {
		return nil
	}
	r.at, r.zone = inner.at, cmp.Or(inner.zone, r.zone)
	return &inner.phrase
}

// maxRuns keeps the search for the last run short.
const maxRuns = 1000

func (r *reader) readRuns() (ok bool) {
	r.take("for")
	r.runs, ok = r.number(1, maxRuns)
	return ok && r.take("times")
}

// onlyZones are the names that mean nothing else after a time of day, unlike "central" and "CT".
var onlyZones = []string{"eastern", "pacific", "et", "est", "edt", "cst", "cdt", "mst", "mdt", "pst", "pdt", "cet", "cest", "bst", "ist", "jst", "aest"}

func (r *reader) readZone() bool {
	if r.take("local time", "my time") {
		return true
	}
	labelled := r.take("timezone", "time zone", "tz", "zone")
	r.take("=")
	for n := min(3, len(r.tokens)-r.at); n > 0; n-- {
		from, raw := r.at, r.token(0).raw
		name := strings.Join(each(r.tokens[r.at:r.at+n], func(t token) string { return t.text }), " ")
		if r.peek(0) == "+" || r.peek(0) == "-" {
			// After a time, "-17" is more likely half a range than an offset.
			if name = strings.Replace(name, " ", "", 1); n != 2 || name[0] == '-' && !strings.HasPrefix(name, "-0") {
				continue
			}
		}
		zone, err := findZone(name)
		if zone == nil && err == nil && n == 1 && strings.Contains(name, "/") && name[0] >= 'a' && !r.wary {
			zone, err = Zone(raw)
		}
		r.at += n
		plain := r.take("standard time", "daylight time", "summer time", "time zone", "timezone", "time") || labelled ||
			strings.ContainsAny(name, "/+-") || name == "utc" || name == "gmt" || len(raw) > 2 && len(raw) < 5 && raw == strings.ToUpper(raw) ||
			r.has("time") && slices.Contains(onlyZones, name)
		if (zone != nil || err != nil) && (plain || !r.wary) {
			r.zone, r.err = zone, err
			return true
		}
		r.at = from
	}
	return false
}
