package table

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// parseDate reads the day of a date, with or without a time, as the number yyyymmdd.
func parseDate(text string) reading {
	if len(text) < len("1/2/24") {
		return reading{}
	}
	day := text
	if at := strings.IndexAny(text, "T "); at >= 6 && strings.Contains(text[at:], ":") {
		day = text[:at]
	}
	if at := strings.IndexAny(day, "-/."); at > 0 {
		first, mark := day[:at], day[at:at+1]
		if second, third, _ := strings.Cut(day[at+1:], mark); isDigits(first) && isDigits(second) && isDigits(third) {
			return numericDate(first, second, third, mark)
		}
	}
	if len(text) < 8 || len(text) > 18 || !isDigits(text[len(text)-2:]) || !hasMonthName(text) {
		return reading{}
	}
	for _, layout := range []string{"2 Jan 2006", "2 January 2006", "Jan 2, 2006", "January 2, 2006", "2-Jan-2006", "2-Jan-06"} {
		if t, err := time.Parse(layout, text); err == nil {
			return certain(dayNumber(t.Year(), int(t.Month()), t.Day()))
		}
	}
	return reading{}
}

func hasMonthName(text string) bool {
	const months = "jan feb mar apr may jun jul aug sep oct nov dec"
	name := strings.TrimLeft(text, "0123456789 -")
	return len(name) > 3 && name[0] >= 'A' && strings.Contains(months, strings.ToLower(name[:3]))
}

func numericDate(first, second, third, mark string) (r reading) {
	a, _ := strconv.Atoi(first)
	b, _ := strconv.Atoi(second)
	year, _ := strconv.Atoi(third)
	switch {
	case len(first) == 4:
		if value := dayNumber(a, b, year); value > 0 {
			return certain(value)
		}
		return r
	case len(third) == 2 && mark == "/":
		// As spreadsheets read a year of two digits. With another mark it is as likely a version or a code.
		if year += 1900; year < 1930 {
			year += 100
		}
	case len(third) != 4:
		return r
	}
	r.values[dayFirst], r.values[monthFirst] = dayNumber(year, b, a), dayNumber(year, a, b)
	r.ok = [2]bool{r.values[0] > 0, r.values[1] > 0}
	return r
}

// dayNumber is 0 for a day that does not exist.
func dayNumber(year, month, day int) float64 {
	if month < 1 || month > 12 || day < 1 || day > 28 && time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC).Day() != day {
		return 0
	}
	return float64(year*10000 + month*100 + day)
}

func formatDay(number float64) string {
	n := int(number)
	return fmt.Sprintf("%04d-%02d-%02d", n/10000, n/100%100, n%100)
}
