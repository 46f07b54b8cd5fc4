package media

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"
)

// stemFor makes the name of a received file, but for its extension. The number in front keeps it from being a hidden file,
// an option, a device of Windows or a file of instructions; of the claimed name only letters and digits are left.
func stemFor(message int64, claimed string, sentAs form) string {
	const longest = 60
	claimed = claimed[strings.LastIndexAny(claimed, `/\`)+1:]
	claimed = claimed[:len(claimed)-len(extensionOf(claimed))]
	words := strings.FieldsFunc(claimed, func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mc, unicode.Mn) && r != '_'
	})
	stem := cmp.Or(strings.Join(words, "-"), strings.ReplaceAll(string(sentAs), " ", "-"))
	return strconv.FormatInt(max(message, 0), 10) + "-" + strings.TrimSuffix(clip(stem, longest), "-")
}

// extensionOf is in lower case, and "" for anything but a few ASCII letters and digits.
func extensionOf(claimed string) string {
	const longest = 8
	dot := strings.LastIndexByte(claimed, '.')
	letters := claimed[dot+1:]
	odd := func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	if dot <= 0 || letters == "" || len(letters) > longest || strings.ContainsFunc(letters, odd) {
		return ""
	}
	return "." + strings.ToLower(letters)
}
