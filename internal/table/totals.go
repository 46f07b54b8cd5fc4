package table

import "strings"

// judgeLast reports whether the last row is known to hold the totals, or else may. Counting
// totals as data doubles every sum, and a film or a firm can be called Total.
func (d *body) judgeLast() (known, possible bool) {
	sums, others := 0, 0
	for column, t := range d.tallies {
		if c := d.last.at(column); t.addsUpTo(c) {
			sums++
		} else if kindOf(c) >= yearKind {
			others++
		}
	}
	text := d.last.firstText()
	// pandas calls the margins of a pivot table so, be they sums or means.
	margin := strings.EqualFold(text, "all") || strings.EqualFold(text, "overall")
	worded := margin || beginsWithTotalsLabel(text)
	// Beside the sums may stand a mean, which for a single row is that row again.
	known = sums > 0 && (isTotalsLabel(text) && (d.tallied > 1 || others == 0) || worded && d.tallied > 1 && others == 0)
	// In a few small numbers, one is often the sum of those before it.
	unlabelled := len(d.last.cells) > 1 && d.last.at(0).blank()
	possible = margin && others > 0 && d.tallied > 1 || sums > 0 && (d.tallied > 3 || d.tallied > 1 && (worded || unlabelled || sums > 1))
	return known, !known && possible
}

// beginsWithTotalsLabel also holds for "Total (EUR)" and "Grand total 2024".
func beginsWithTotalsLabel(text string) bool {
	words := strings.Fields(clip(text, quotedBytes))
	return len(words) > 1 && (isTotalsLabel(words[0]) || isTotalsLabel(words[0]+" "+words[1]))
}

func isTotalsLabel(text string) bool {
	if len(text) < 3 || len(text) > 20 {
		return false
	}
	text = strings.Trim(text, ":* ")
	for _, label := range [...]string{
		"total", "totals", "grand total", "subtotal", "sum", "summe", "gesamt", "gesamtsumme", "gesamtergebnis", "totale", "totaal", "total général",
		"summa", "suma", "razem", "итого", "всего", "合计", "总计", "合計", "합계",
	} {
		if len(label) == len(text) && strings.EqualFold(text, label) {
			return true
		}
	}
	return false
}
