package when

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// maxText is far more than any schedule needs.
const maxText = 400

// Parse reads a preset, plain words or cron. A zone named in the text wins over the given one.
// It refuses what it does not understand, the past, and what never comes.
func Parse(text string, now time.Time, zone *time.Location) (Schedule, error) {
	s, _, err := request{now: now, zone: zone}.parse(text)
	return s, err
}

// ParseMoment reads one moment that is still to come. "The last day of the month" is the next such day; "every" is refused.
func ParseMoment(text string, now time.Time, zone *time.Location) (time.Time, error) {
	return request{now: now, zone: zone}.moment(text)
}

// ParseInstant is ParseMoment for a point to look from, which may be in the past.
func ParseInstant(text string, now time.Time, zone *time.Location) (time.Time, error) {
	return request{now: now, zone: zone, pastToo: true}.moment(text)
}

type request struct {
	now           time.Time
	zone          *time.Location
	pastToo, wary bool
}

func (q request) moment(text string) (time.Time, error) {
	s, p, err := q.parse(text)
	switch {
	case err != nil:
		return time.Time{}, err
	case q.pastToo && p.now:
		return q.now, nil
	case s.Once():
		at, err := readStamp(s.At)
		return at.In(cmp.Or(q.zone, q.now.Location())), err
	case p.repeats || len(p.times) > 1 || len(p.monthDays) > 1 || p.weekdays != 0:
		return time.Time{}, refuse(ErrNoSchedule, "that repeats (%s), and one moment is wanted, such as \"in 30m\" or \"tomorrow 9am\"", s.Words())
	}
	next, _ := s.Next(q.now, q.zone)
	return next, nil
}

func (q request) parse(text string) (s Schedule, p *phrase, err error) {
	if len(text) > maxText {
		return s, nil, refuse(ErrNoSchedule, "that is too long for a schedule; %s", forms)
	}
	words := strings.Fields(strings.Trim(text, stray))
	words, named, err := cutZonePrefix(words)
	if err != nil {
		return s, nil, err
	}
	words = cronWords(words)
	if looksLikeCron(words) {
		s, p, err = q.readCron(words)
	} else {
		p, err = q.readWords(strings.Join(words, " "))
	}
	if err != nil {
		return Schedule{}, nil, err
	}
	if named != nil && p.zone != nil && named.String() != p.zone.String() {
		return s, nil, refuse(ErrAmbiguous, "that names two zones, %v and %v; keep one", named, p.zone)
	}
	named = cmp.Or(named, p.zone)
	now := time.Unix(q.now.Unix(), 0).In(cmp.Or(named, q.zone, q.now.Location()))
	if s.Cron == "" {
		s, err = p.schedule(now)
	}
	if named != nil {
		s.Zone = named.String()
	}
	if err == nil && (!q.pastToo || !s.Once()) {
		err = comes(s, now)
	}
	if err != nil {
		return Schedule{}, nil, err
	}
	return s, p, nil
}

func (p *phrase) schedule(now time.Time) (Schedule, error) {
	// A snooze is "for 10 minutes" or "until 5pm".
	if alone := len(p.said) == 1 && !p.repeats; alone && p.until != nil {
		p = p.until
	} else if alone && p.has("until") {
		p = &phrase{said: map[string]string{"delay": p.said["until"]}, delay: p.lasting}
	}
	if p.recurs() {
		return p.repeating(now)
	}
	at, err := p.moment(now, usualTime)
	return Schedule{At: stamp(at)}, err
}

// comes says why a schedule has no run after now.
func comes(s Schedule, now time.Time) error {
	p, err := plans.get(s, compile)
	if _, ok := s.Next(now, now.Location()); ok || err != nil {
		return err
	}
	switch {
	case s.Once():
		return refuse(ErrPast, "%s has passed: it is now %s; name a later time", dated(p.at), dated(now.Truncate(time.Minute)))
	case s.Until != "":
		return refuse(ErrPast, "that ends on %s, before its next run; name a later end", dated(p.until))
	}
	return cmp.Or(impossible(p.rule.fields), refuse(ErrNever, "%q never comes; check its days and months", s.Words()))
}

// cutZonePrefix takes TZ= or CRON_TZ= from the front.
func cutZonePrefix(words []string) ([]string, *time.Location, error) {
	if len(words) == 0 {
		return words, nil, nil
	}
	key, name, ok := strings.Cut(words[0], "=")
	if key = strings.ToUpper(key); !ok || key != "TZ" && key != "CRON_TZ" {
		return words, nil, nil
	}
	if name = strings.Trim(name, stray); name == "" || len(words) == 1 {
		return nil, nil, refuse(ErrNoSchedule, "%s= wants a zone and then a schedule, as in \"%[1]s=Europe/Paris 0 9 * * *\"", key)
	} else if strings.EqualFold(name, "local") {
		return words[1:], nil, nil
	}
	zone, err := Zone(name)
	return words[1:], zone, err
}

var descriptors = map[string]string{
	"@hourly": "0 * * * *", "@daily": "0 0 * * *", "@midnight": "0 0 * * *", "@weekly": "0 0 * * 0",
	"@monthly": "0 0 1 * *", "@yearly": "0 0 1 1 *", "@annually": "0 0 1 1 *", "@every": "every",
}

// cronWords drops a label such as "cron:", and spells out a descriptor.
func cronWords(words []string) []string {
	text := strings.Join(words, " ")
	if len(text) > len("cron") && strings.EqualFold(text[:len("cron")], "cron") {
		if rest := strings.Fields(strings.Trim(text[len("cron"):], stray+"=")); len(rest) > 0 && (looksLikeCron(rest) || rest[0][0] == '@') {
			words = rest
		}
	}
	if len(words) > 0 && descriptors[strings.ToLower(words[0])] != "" {
		return append(strings.Fields(descriptors[strings.ToLower(words[0])]), words[1:]...)
	}
	return words
}

// readCron takes five fields, and perhaps a zone after them.
func (q request) readCron(words []string) (Schedule, *phrase, error) {
	p := &phrase{repeats: true}
	if len(words) > len(columns) && !strings.ContainsAny(words[5][:1], "0123456789*?") && !isWeekday(strings.ToLower(words[5][:min(3, len(words[5]))])) {
		rest, err := q.readWords(strings.Join(words[5:], " "))
		if err != nil {
			return Schedule{}, nil, err
		} else if len(rest.said) > 1 || !rest.has("zone") {
			return Schedule{}, nil, refuse(ErrNoSchedule, "only a zone may follow cron, not %q", strings.Join(words[5:], " "))
		}
		words, p.zone = words[:5], rest.zone
	}
	s := Schedule{Cron: strings.ToLower(strings.Trim(strings.Join(words, " "), stray))}
	_, err := parseFields(s.Cron)
	if err != nil && len(words) != len(columns) && (len(words) != 6 || !strings.ContainsAny(words[5], "*?")) {
		// To Split, a sixth word that could be no field is the beginning of the rest.
		err = refuse(ErrNoSchedule, "%v", err)
	}
	return s, p, err
}

func (q request) readWords(text string) (*phrase, error) {
	if strings.EqualFold(text, "@reboot") {
		return nil, refuse(ErrNever, "@reboot is no time; %s", forms)
	}
	r := reader{tokens: lex(text), wary: q.wary}
	if !q.wary {
		r.take("please")
	}
	stuck := r.read()
	dangles := r.at < stuck
	r.at = stuck
	switch {
	case r.err != nil:
		return nil, r.err
	case len(r.tokens) == 0:
		return nil, refuse(ErrNoSchedule, "no time was given; %s", forms)
	case r.at < len(r.tokens) && r.culprit() == text:
		return nil, refuse(ErrNoSchedule, "cannot read %q; %s", text, forms)
	case r.at < len(r.tokens):
		return nil, refuse(ErrNoSchedule, "cannot read %q in %q; %s", r.culprit(), text, forms)
	case q.wary && len(r.said) == 1 && r.has("until") && !r.repeats:
		// In "boil the eggs for 10 minutes", that is not when.
		return nil, refuse(ErrNoSchedule, "%q does not say when; %s", text, forms)
	case dangles:
		return nil, refuse(ErrNoSchedule, "something is missing after %q in %q; %s", r.token(-1).raw, text, forms)
	}
	return &r.phrase, nil
}

// culprit is the word that stopped the reader. In "in 5 parsecs" that is the unit, not the number.
func (r *reader) culprit() string {
	leads := func(word string) bool {
		return word[0] <= '9' || slices.Contains([]string{"a", "next", "last", "other", "starting", "until", "from", "for", "except", "between"}, word)
	}
	for n := 0; r.peek(n) != ""; n++ {
		if !leads(r.peek(n)) {
			return written(r.tokens[r.at : r.at+n+1])
		}
	}
	return r.token(0).raw
}
