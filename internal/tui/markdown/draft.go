package markdown

import (
	"slices"
	"strings"

	"github.com/oa/oa/internal/inline"
)

// closeMarks guesses that what has begun on an unfinished line will end, so that it does not show as raw marks first.
func closeMarks(line string) string {
	if strings.Contains(line, "```") || strings.Contains(line, "~~~") {
		return line
	}
	// Marks at the very end may be the first half of anything.
	line = strings.TrimRight(line, "*_~`[\\ ")
	var closers []string
	for i := 0; i < len(line); i++ {
		rest, innermost := line[i:], ""
		if len(closers) > 0 {
			innermost = closers[len(closers)-1]
		}
		switch mark := markAt(rest); {
		case innermost == "`" || innermost == ")":
			if strings.HasPrefix(rest, innermost) {
				closers = closers[:len(closers)-1]
			}
		case rest[0] == '\\':
			i++
		case innermost == noTarget && rest == "]":
			line = line[:i]
		case innermost == noTarget && strings.HasPrefix(rest, "]("):
			closers[len(closers)-1] = ")"
		case innermost == noTarget && rest[0] == ']':
			closers = closers[:len(closers)-1]
		case mark == "":
		case mark == innermost:
			closers, i = closers[:len(closers)-1], i+len(mark)-1
		case mark == "`":
			closers = append(closers, mark)
		case i > 0 && !strings.ContainsAny(line[i-1:i], " (*_~[|"), strings.HasPrefix(rest[len(mark):], " "):
			// It is inside a word, as in a[i] and snake_case, or stands alone, as in 2 * 3.
			i += len(mark) - 1
		case (mark[0] == '*' || mark == "_") && !inline.MayOpen(line[:i], mark, rest[len(mark):]):
			i += len(mark) - 1
		case mark == "[":
			closers = append(closers, noTarget)
		default:
			closers, i = append(closers, mark), i+len(mark)-1
		}
	}
	slices.Reverse(closers)
	return line + strings.Join(closers, "")
}

// noTarget ends a link whose words are still being written.
const noTarget = "]()"

func markAt(text string) string {
	for _, mark := range []string{"***", "**", "__", "~~", "*", "_", "`", "["} {
		if strings.HasPrefix(text, mark) {
			return mark
		}
	}
	return ""
}
