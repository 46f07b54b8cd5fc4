package spoken

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Plain numbers stay in digits, which the phonemiser reads well. These rules are for what it would get wrong.
const number = `\d+(?:,\d{3})*(?:\.\d+)?`

var (
	plainNumber = regexp.MustCompile(`^[-−+~≈<>]?(?:` + number + `[-–])?` + number + `$`)
	quantity    = regexp.MustCompile(`^(` + number + `)(?:[-–](` + number + `))?(.*)$`)
	money       = regexp.MustCompile(`^([$€£¥])(` + number + `)(k|K|M|B|bn)?$`)
	year        = regexp.MustCompile(`^(1[5-9]|20)\d\d$`)
	decade      = regexp.MustCompile(`^(19|20)[1-9]0$`)
	// A range is more likely to end in a round number.
	telephone  = regexp.MustCompile(`^(\d{3}-\d{3}-\d{4}|\d{3}-\d{3}[1-9])$`)
	clock      = regexp.MustCompile(`^([01]?\d|2[0-3])(?::([0-5]\d))?((?i:[ap]m))?$`)
	version    = regexp.MustCompile(`^([vV]?)(\d+(?:\.(?:\d+|x))*)([-+:].+)?$`)
	dimensions = regexp.MustCompile(`^(\d+)[x×](\d+)$`)
	hash       = regexp.MustCompile(`^(?:[0-9a-f]{7,}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})$`)

	beforeYears = setOf("in since until year january february march april may june july august september october november december")
	scales      = setOf("thousand million billion trillion")
	signs       = map[string]string{"-": "minus", "−": "minus", "+": "plus", "~": "about", "≈": "about", "±": "plus or minus", "#": "number", "≤": "at most", "≥": "at least"}
	multipliers = map[string]string{"k": "thousand", "K": "thousand", "M": "million", "B": "billion", "bn": "billion", "x": "times", "×": "times", "+": "or more"}
	fractions   = map[string]string{"1/2": "one half", "½": "one half", "1/3": "one third", "2/3": "two thirds", "1/4": "one quarter", "¼": "one quarter", "3/4": "three quarters", "¾": "three quarters", "24/7": "24 7"}
)

type noun struct{ one, many string }

func (n noun) of(single bool) string {
	if single {
		return n.one
	}
	return n.many
}

func regular(one string) noun { return noun{one, one + "s"} }

var currencies = map[string]noun{"$": regular("dollar"), "€": regular("euro"), "£": regular("pound"), "¥": {"yen", "yen"}}

var units = map[string]noun{
	"ns": regular("nanosecond"), "µs": regular("microsecond"), "μs": regular("microsecond"), "ms": regular("millisecond"),
	"s": regular("second"), "sec": regular("second"), "min": regular("minute"), "h": regular("hour"), "hr": regular("hour"), "hrs": regular("hour"),
	"kB": regular("kilobyte"), "KB": regular("kilobyte"), "KiB": regular("kilobyte"), "MB": regular("megabyte"), "MiB": regular("megabyte"),
	"GB": regular("gigabyte"), "GiB": regular("gigabyte"), "TB": regular("terabyte"), "TiB": regular("terabyte"),
	"Mbps": {"megabit per second", "megabits per second"}, "Gbps": {"gigabit per second", "gigabits per second"},
	"Hz": {"hertz", "hertz"}, "kHz": {"kilohertz", "kilohertz"}, "MHz": {"megahertz", "megahertz"}, "GHz": {"gigahertz", "gigahertz"},
	"mm": regular("millimeter"), "cm": regular("centimeter"), "m": regular("meter"), "km": regular("kilometer"), "mi": regular("mile"), "ft": {"foot", "feet"},
	"mg": regular("milligram"), "g": regular("gram"), "kg": regular("kilogram"), "lb": regular("pound"), "lbs": regular("pound"), "oz": regular("ounce"),
	"ml": regular("milliliter"), "mL": regular("milliliter"), "tsp": regular("teaspoon"), "tbsp": regular("tablespoon"),
	"W": regular("watt"), "kW": regular("kilowatt"), "kWh": regular("kilowatt hour"), "V": regular("volt"), "dB": regular("decibel"), "px": regular("pixel"),
	"mph": {"mile per hour", "miles per hour"}, "fps": {"frame per second", "frames per second"}, "%": {"percent", "percent"},
	"°": regular("degree"), "°C": {"degree Celsius", "degrees Celsius"}, "°F": {"degree Fahrenheit", "degrees Fahrenheit"}, "€": regular("euro"),
}

// sayUnit takes a unit, or a rate such as km/h or tokens/s.
func sayUnit(word string, single bool) (string, bool) {
	top, bottom, rate := strings.Cut(word, "/")
	unit, known := units[top]
	per, knownPer := units[bottom]
	switch {
	case !rate:
		return unit.of(single), known
	case known && knownPer:
		return unit.of(single) + " per " + per.one, true
	}
	return sayName(top, false) + " per " + per.one, knownPer
}

func sayNumeric(word string) (string, bool) {
	if said := fractions[word]; said != "" {
		return said, true
	}
	if !strings.ContainsAny(word, digits) {
		return "", false
	}
	for sign, said := range signs {
		if rest, signed := strings.CutPrefix(word, sign); signed {
			rest, ok := sayUnsigned(rest)
			return said + " " + rest, ok
		}
	}
	return sayUnsigned(word)
}

const digits = "0123456789"

func sayUnsigned(word string) (string, bool) {
	if date, err := time.Parse(time.DateOnly, word); err == nil {
		return date.Month().String() + " " + ordinal(date.Day()) + " " + sayYear(word[:4]), true
	}
	if m := money.FindStringSubmatch(word); m != nil {
		return sayMoney(m[1], m[2], multipliers[m[3]]), true
	}
	if m := clock.FindStringSubmatch(word); m != nil && m[2]+m[3] != "" {
		return sayTime(strings.TrimPrefix(m[1][:len(m[1])-1], "0")+m[1][len(m[1])-1:], m[2], spell(m[3])), true
	}
	if telephone.MatchString(word) {
		return strings.ReplaceAll(spell(word), " -", ","), true
	}
	if hash.MatchString(word) && strings.ContainsAny(word, "abcdef") {
		return spell(word[:4]), true
	}
	if hex, ok := strings.CutPrefix(word, "0x"); ok && len(hex) <= 16 && only(strings.ToLower(hex), digits+"abcdef") {
		return "hex " + spell(hex), true
	}
	if m := dimensions.FindStringSubmatch(word); m != nil {
		return m[1] + " by " + m[2], true
	}
	if m := version.FindStringSubmatch(word); m != nil && (m[1] != "" || strings.Count(m[2], ".") > 1) {
		return sayVersion(m[1] != "", m[2], m[3]), true
	}
	if top, bottom, _ := strings.Cut(word, "/"); only(top, digits) && only(bottom, digits) {
		return top + " out of " + bottom, true
	}
	if m := quantity.FindStringSubmatch(word); m != nil {
		return sayQuantity(m[1], m[2], m[3])
	}
	return "", false
}

func sayQuantity(amount, upTo, suffix string) (string, bool) {
	if len(amount)+len(upTo) > longestWord {
		return "a long number", true
	}
	if upTo != "" {
		amount += " to " + upTo
	}
	switch unit, isUnit := sayUnit(suffix, amount == "1"); {
	case suffix == "", suffix == "st", suffix == "nd", suffix == "rd", suffix == "th":
		return amount + suffix, true
	case suffix == "s" && decade.MatchString(amount):
		return amount[:2] + " " + strings.Fields("tens twenties thirties forties fifties sixties seventies eighties nineties")[amount[2]-'1'], true
	case isUnit:
		return amount + " " + unit, true
	}
	return amount + " " + multipliers[suffix], multipliers[suffix] != ""
}

func sayMoney(symbol, amount, scale string) string {
	currency := currencies[symbol]
	if scale != "" {
		return amount + " " + scale + " " + currency.many
	}
	whole, cents, _ := strings.Cut(amount, ".")
	if len(cents) != 2 {
		return amount + " " + currency.of(amount == "1")
	}
	small := regular("cent")
	if symbol == "£" {
		small = noun{"penny", "pence"}
	}
	change := strings.TrimPrefix(cents, "0") + " " + small.of(cents == "01")
	switch {
	case cents == "00":
		return whole + " " + currency.of(whole == "1")
	case whole == "0":
		return change
	}
	return whole + " " + currency.of(whole == "1") + " and " + change
}

func sayTime(hour, minutes, half string) string {
	switch {
	case minutes == "00" && half == "":
		minutes = "o'clock"
	case minutes == "00":
		minutes = ""
	case strings.HasPrefix(minutes, "0"):
		minutes = "oh " + minutes[1:]
	}
	return hour + " " + minutes + " " + half
}

// sayVersion takes an IPv4 address too.
func sayVersion(named bool, numbers, rest string) string {
	joint := " point "
	if !named && strings.Count(numbers, ".") == 3 {
		joint = " dot "
		rest = strings.Replace(rest, ":", "port ", 1)
	}
	said := strings.ReplaceAll(numbers, ".", joint) + " " + sayName(strings.TrimLeft(rest, "-+"), false)
	if named {
		return "V " + said
	}
	return said
}

func sayYear(y string) string {
	switch century, rest := y[:2], y[2:]; {
	case century == "20" && rest < "10":
		return y
	case rest == "00":
		return century + " hundred"
	case rest[0] == '0':
		return century + " oh " + rest[1:]
	default:
		return century + " " + rest
	}
}

func ordinal(day int) string {
	suffix := "th"
	if last := day % 10; day/10 != 1 && last >= 1 && last <= 3 {
		suffix = []string{"st", "nd", "rd"}[last-1]
	}
	return strconv.Itoa(day) + suffix
}
