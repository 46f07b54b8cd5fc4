package page

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/image/colornames"
)

// A valueFormat is how an input that is not typed into wants its value.
type valueFormat struct {
	example string
	// read returns the value for a text, or "" if that is none.
	read func(text string) string
}

var valueFormats = map[string]*valueFormat{
	"date":           {"2025-03-31", func(text string) string { return reformat(text, "2006-01-02", dateLayouts) }},
	"time":           {"14:30", func(text string) string { return strings.TrimSuffix(reformat(text, "15:04:05", timeLayouts), ":00") }},
	"datetime-local": {"2025-03-31 14:30", readDateTime},
	"month":          {"2025-03", func(text string) string { return reformat(text, "2006-01", monthLayouts) }},
	"week":           {"2025-W14", strings.ToUpper},
	"color":          {"#ff8800", readColor},
	"range":          {"50", readNumber},
}

var (
	// dateLayouts has both orders of day and month. A text that reads as two dates is refused.
	dateLayouts  = []string{"2006-1-2", "2006/1/2", "2 January 2006", "2 Jan 2006", "January 2 2006", "Jan 2 2006", "2.1.2006", "2/1/2006", "1/2/2006", "2-1-2006", "1-2-2006"}
	timeLayouts  = []string{"15:04", "15:04:05", "3:04 PM", "3:04PM", "3 PM", "3PM"}
	monthLayouts = []string{"2006-1", "January 2006", "Jan 2006", "1/2006"}
)

func reformat(text, to string, layouts []string) (value string) {
	text = regexp.MustCompile(`(\d)(ST|ND|RD|TH)\b|,`).ReplaceAllString(strings.ToUpper(text), "$1")
	for _, layout := range layouts {
		if t, err := time.Parse(layout, text); err == nil {
			if value != "" && value != t.Format(to) {
				return ""
			}
			value = t.Format(to)
		}
	}
	return value
}

func readDateTime(text string) string {
	for i, r := range text {
		if r == ' ' || r == 'T' {
			day, clock := reformat(text[:i], "2006-01-02", dateLayouts), reformat(strings.TrimPrefix(text[i+1:], "at "), "15:04:05", timeLayouts)
			if day != "" && clock != "" {
				return day + "T" + strings.TrimSuffix(clock, ":00")
			}
		}
	}
	return ""
}

func readColor(text string) string {
	const digits = "0123456789abcdef"
	hex := strings.ToLower(strings.TrimPrefix(text, "#"))
	if c, ok := colornames.Map[hex]; ok {
		hex = strconv.FormatInt(1<<24|int64(c.R)<<16|int64(c.G)<<8|int64(c.B), 16)[1:]
	} else if len(hex) == 3 {
		hex = string([]byte{hex[0], hex[0], hex[1], hex[1], hex[2], hex[2]})
	}
	if len(hex) != 6 || strings.Trim(hex, digits) != "" {
		return ""
	}
	return "#" + hex
}

func readNumber(text string) string {
	number, err := strconv.ParseFloat(strings.TrimSuffix(text, "%"), 64)
	if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
		return ""
	}
	return strconv.FormatFloat(number, 'f', -1, 64)
}

// setValue fills a date, a colour or a slider. Which keys would do that depends on the browser's language.
func (a *action) setValue(e element, text string) error {
	format, text := valueFormats[e.Type()], strings.TrimSpace(text)
	wanted, got := format.read(text), ""
	if wanted != "" || text == "" {
		var err error
		if got, err = invoke[string](a, e.world, "setValue", e.argument(), value(wanted)); err != nil {
			return err
		}
	}
	switch {
	case got == "" && text != "":
		return fail(nil, "%s cannot take %s. Write it as in %s", a.page.Brief(e.Node), quote(text), format.example)
	case got != wanted:
		a.note("The nearest that %s takes is %s.", a.page.Brief(e.Node), got)
	}
	return nil
}

// slide moves a slider that the page has drawn itself, with the arrow keys.
func (a *action) slide(e element, text string) error {
	const mostSteps = 1000
	goal, err := strconv.ParseFloat(readNumber(strings.TrimSpace(text)), 64)
	if err != nil {
		return fail(nil, "%s takes only a number", a.page.Brief(e.Node))
	}
	if _, err := invoke[bool](a, e.world, "focus", e.argument()); err != nil {
		return err
	}
	now, err := invoke[float64](a, e.world, "valueNow", e.argument())
	direction, arrow := 1.0, "ArrowRight"
	if goal < now {
		direction, arrow = -1, "ArrowLeft"
	}
	for step := 0; err == nil && (goal-now)*direction > 0 && step < mostSteps; step++ {
		before := now
		if now, err = a.stepSlider(e, arrow, before); now == before {
			break
		}
	}
	if err == nil && now != goal {
		a.note("%s stopped at %v.", a.page.Brief(e.Node), now)
	}
	return err
}

func (a *action) stepSlider(e element, arrow string, before float64) (float64, error) {
	if err := a.press(arrow); err != nil {
		return before, err
	}
	if now, err := invoke[float64](a, e.world, "valueNow", e.argument()); err != nil || now != before {
		return now, err
	}
	if err := a.nextFrame(e.Doc.Frame); err != nil {
		return before, err
	}
	return invoke[float64](a, e.world, "valueNow", e.argument())
}
