package table

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/oa/oa/internal/suggest"
)

// findSheet returns the index of the sheet that Options name, or -1 if they leave the choice. A name goes before a number.
func (b *builder) findSheet() (int, error) {
	wanted, sheets := b.opts.Sheet, b.table.Sheets
	plain := func(name string) string { return norm.NFC.String(strings.TrimSpace(name)) }
	for _, matches := range []func(Sheet) bool{
		func(s Sheet) bool { return s.Name == wanted },
		func(s Sheet) bool { return strings.EqualFold(plain(s.Name), plain(wanted)) },
	} {
		if i := slices.IndexFunc(sheets, matches); i >= 0 && wanted != "" {
			return i, nil
		}
	}
	if number, err := strconv.Atoi(plain(wanted)); plain(wanted) == "" || err == nil && number >= 0 && number <= len(sheets) {
		return number - 1, nil
	}
	var names, numbered []string
	for i, s := range sheets {
		names, numbered = append(names, s.Name), append(numbered, fmt.Sprintf("%d %s", i+1, quote(s.Name)))
	}
	return 0, fmt.Errorf("it has no sheet %s, only %s%s", quote(wanted), listSome(numbered, len(numbered)), suggest.Hint(clip(wanted, quotedBytes), names))
}
