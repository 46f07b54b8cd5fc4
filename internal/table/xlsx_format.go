package table

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// A numberFormat is what a cell's format says about its meaning. How it rounds, and its currency sign, are looks only.
type numberFormat struct {
	date, clock, elapsed bool
	// mask is set for a format that pads a code with zeros, such as 00000 or "INV-"000. It has digitMark for each.
	mask string
}

const digitMark = "\x00"

// builtInFormat stands in for the formats that a file names by number alone.
func builtInFormat(id int) string {
	switch {
	case id == 46 || id == 79:
		return "[h]:mm:ss"
	case id == 22 || id == 77:
		return "yyyy-mm-dd h:mm"
	case id >= 18 && id <= 21, id >= 32 && id <= 33, id == 45, id == 47, id >= 75 && id <= 80:
		return "h:mm:ss"
	case id >= 14 && id <= 17, id >= 27 && id <= 36, id >= 50 && id <= 58, id >= 71 && id <= 81:
		return "yyyy-mm-dd"
	}
	return ""
}

func parseNumberFormat(code string) (f numberFormat) {
	// symbols are the first section without its literal text.
	var symbols, mask strings.Builder
	conditional := false
	for rest := []rune(clip(code, 255)); len(rest) > 0 && rest[0] != ';'; rest = rest[1:] {
		switch c := rest[0]; {
		case c == '"' || c == '[':
			inner, _, _ := strings.Cut(string(rest[1:]), strings.Replace(string(c), "[", "]", 1))
			rest = rest[min(len([]rune(inner))+1, len(rest)-1):]
			switch {
			case c == '"':
				mask.WriteString(inner)
			case inner != "" && strings.Trim(inner, "hmsHMS") == "":
				f.elapsed = true
			case strings.ContainsAny(inner, "<>="):
				conditional = true
			}
		case len(rest) > 1 && (c == '\\' || c == '_' || c == '*'):
			if rest = rest[1:]; c == '\\' {
				mask.WriteRune(rest[0])
			}
		default:
			symbols.WriteRune(c)
			mask.WriteString(strings.Replace(string(c), "0", digitMark, 1))
		}
	}
	plain := strings.ReplaceAll(strings.ToLower(symbols.String()), "general", "#")
	// Beside the places of digits, letters are a unit that was not quoted. In a time, zeros come only after the seconds.
	if beforeFraction, _, _ := strings.Cut(strings.ReplaceAll(plain, ",", "."), "s.0"); !strings.ContainsAny(beforeFraction, "0#?") {
		f.clock = strings.ContainsAny(plain, "hs")
		f.date = strings.ContainsAny(plain, "yd") || !f.clock && strings.Contains(plain, "m")
	}
	if !conditional && strings.Count(plain, "0") > 1 && strings.Trim(plain, "0-() ") == "" {
		f.mask = mask.String()
	}
	return f
}

// show gives a stored number its meaning.
func (f numberFormat) show(stored string, from1904 bool) cell {
	value, err := strconv.ParseFloat(stored, 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return cell{text: stored}
	}
	const lastDay = 2_958_465 // 9999-12-31
	switch whole := isDigits(strings.TrimPrefix(stored, "-")); {
	case f.elapsed && math.Abs(value) <= lastDay:
		return cell{text: isoDuration(value)}
	case (f.date || f.clock) && value >= 0 && value < lastDay+1:
		return cell{text: f.isoTime(value, from1904)}
	case f.mask != "" && value >= 0 && value == math.Trunc(value) && value < 1e15:
		return cell{text: applyMask(f.mask, formatNumber(value))}
	case whole:
		return cell{text: stored, number: true}
	}
	return cell{text: formatNumber(value), number: true}
}

func applyMask(mask, digits string) string {
	pieces := strings.Split(mask, digitMark)
	places := len(pieces) - 1
	digits = strings.Repeat("0", max(0, places-len(digits))) + digits
	extra := len(digits) - places
	var out strings.Builder
	out.WriteString(pieces[0] + digits[:extra])
	for i, piece := range pieces[1:] {
		out.WriteString(digits[extra+i:extra+i+1] + piece)
	}
	return strings.TrimSpace(out.String())
}

const millisPerDay = 24 * 60 * 60 * 1000

func (f numberFormat) isoTime(serial float64, from1904 bool) string {
	millis := int64(math.Round(serial * millisPerDay))
	days := int(millis / millisPerDay)
	clock := time.UnixMilli(millis % millisPerDay).UTC().Format("15:04:05.999")
	if days == 0 && (!f.date || !from1904) {
		return clock
	}
	// Excel counts a 29 February 1900, which never was.
	const leapDay = 60
	day := time.Date(1899, 12, 30+days, 0, 0, 0, 0, time.UTC)
	if from1904 {
		day = time.Date(1904, 1, 1+days, 0, 0, 0, 0, time.UTC)
	} else if days <= leapDay {
		day = day.AddDate(0, 0, 1)
	}
	date := day.Format(time.DateOnly)
	if days == leapDay && !from1904 {
		date = "1900-02-29"
	}
	if millis%millisPerDay == 0 && !f.clock {
		return date
	}
	return date + "T" + clock
}

func isoDuration(days float64) string {
	millis := int64(math.Round(math.Abs(days) * millisPerDay))
	text := "PT"
	if days < 0 {
		text = "-PT"
	}
	if hours := millis / 3_600_000; hours > 0 {
		text += fmt.Sprintf("%dH", hours)
	}
	if minutes := millis / 60_000 % 60; minutes > 0 {
		text += fmt.Sprintf("%dM", minutes)
	}
	if millis%60_000 > 0 || millis == 0 {
		text += formatNumber(float64(millis%60_000)/1000) + "S"
	}
	return text
}
