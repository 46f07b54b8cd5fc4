package narrate

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/oa/oa/senses/intent"
)

// signNames has the longer signs first. Those with commas part a command.
var signNames = [...]struct{ sign, name string }{
	{"&&", ", and then,"}, {"||", ", or else,"}, {"|", ", pipe,"}, {";", ", semicolon,"}, {"\n", ", new line,"},
	{">>", ", append to,"}, {">", ", redirect to,"}, {"<", "less than"}, {"&", "ampersand"},
	{"-", "dash"}, {"_", "underscore"}, {".", "dot"}, {"/", "slash"}, {`\`, "backslash"}, {"~", "tilde"}, {"*", "star"},
	{"?", "question mark"}, {"!", "exclamation mark"}, {"$", "dollar"}, {"#", "hash"}, {"%", "percent"}, {"^", "caret"},
	{"@", "at sign"}, {"=", "equals"}, {"+", "plus"}, {":", "colon"}, {",", "comma"},
	{`"`, "quote"}, {"'", "single quote"}, {"`", "backtick"},
	{"(", "open paren"}, {")", "close paren"}, {"[", "open bracket"}, {"]", "close bracket"}, {"{", "open brace"}, {"}", "close brace"},
}

// A run of letters or digits that is longer than this is data, which nobody can check by ear.
const longestRun = 24

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
func isSign(r rune) bool         { return !isAlphanumeric(r) }

// A reading puts text into words with nothing left out.
type reading struct {
	// failed is set once something was met that cannot be said.
	failed bool
}

// verbatim names every sign of a command or a path.
func (r *reading) verbatim(text string) string {
	var said []string
	fields := strings.FieldsFunc(strings.Trim(text, " \t\n"), func(c rune) bool { return c == ' ' || c == '\t' })
	for i, field := range fields {
		if i > 0 {
			said = append(said, gap(fields[i-1], field))
		}
		said = append(said, r.field(field)...)
	}
	var clauses []string
	for clause := range strings.SplitSeq(strings.Join(said, " "), ",") {
		if clause = strings.Join(strings.Fields(clause), " "); clause != "" {
			clauses = append(clauses, harmless(clause))
		}
	}
	return strings.Join(clauses, ", ")
}

// harmless marks a clause whose echo, alone between two pauses, would be an answer or an order.
func harmless(clause string) string {
	if kind := intent.Parse(clause, nil).Kind; intent.Answer(clause) == intent.Unclear && (kind == intent.Words || kind == intent.Slash) {
		return clause
	}
	return "literally " + clause
}

// gap names the space between two fields where they would sound like one: "build /" is not "build/".
func gap(before, next string) string {
	last, _ := utf8.DecodeLastRuneInString(before)
	first, _ := utf8.DecodeRuneInString(next)
	switch {
	case strings.ContainsRune("|;>\n", last), strings.ContainsRune("|;>\n", first), before == "&&", next == "&&":
		return ""
	case isSign(last):
		return ", space,"
	case first == '-', before[0] == '-':
		return ","
	case isSign(first):
		return ", space,"
	}
	return ""
}

func (r *reading) field(field string) (said []string) {
	// Each letter of a short flag is an option of its own.
	flag := len(field) <= len("-xzvf") && len(field) > 1 && field[0] == '-' && field[1] != '-'
	for field != "" {
		first, size := utf8.DecodeRuneInString(field)
		switch {
		case unicode.IsLetter(first):
			size = len(field) - len(strings.TrimLeftFunc(field, unicode.IsLetter))
			said = append(said, letters(field[:size], flag))
		case first >= '0' && first <= '9':
			size = len(field) - len(strings.TrimLeft(field, "0123456789"))
			// As words, digits cannot be taken for a year or for the amount of a unit.
			for _, digit := range field[:size] {
				said = append(said, strings.Fields("zero one two three four five six seven eight nine")[digit-'0'])
			}
		default:
			name, length := signAt(field)
			said, size, r.failed = append(said, name), max(size, length), r.failed || name == ""
		}
		field, r.failed = field[size:], r.failed || size > longestRun
	}
	return said
}

func signAt(text string) (name string, length int) {
	for _, s := range signNames {
		if strings.HasPrefix(text, s.sign) {
			return s.name, len(s.sign)
		}
	}
	return "", 0
}

// letters spells a flag.
func letters(word string, flag bool) string {
	if !flag && len(word) > 1 {
		return word
	}
	var said []string
	for _, letter := range word {
		if flag && unicode.IsUpper(letter) {
			said = append(said, "capital")
		}
		// A lone A would be read as the article.
		said = append(said, strings.Replace(string(unicode.ToUpper(letter)), "A", "eigh", 1))
	}
	return strings.Join(said, " ")
}
