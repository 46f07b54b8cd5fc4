package extract

import (
	"strings"
	"unicode/utf8"
)

// minPage is the least that Pages cuts to.
const minPage = 32

// Pages cuts Markdown into at least one page of at most limit bytes, between lines where it can.
// A code block that is cut is closed and opened again, and a table has its heading again.
func Pages(markdown string, limit int) []string {
	limit = max(limit, minPage)
	var pages []string
	var open openBlock
	for rest := strings.Trim(markdown, "\n"); rest != "" || pages == nil; {
		lead := open.lead(rest, limit/3)
		if len(lead)+len(rest) <= limit {
			return append(pages, lead+rest)
		}
		room := limit - len(lead)
		cut := cutAt(rest, room)
		after := open.after(rest[:cut])
		if tail := after.tail(limit / 8); cut+len(tail) > room {
			cut = cutAt(rest, room-len(tail))
			after = open.after(rest[:cut])
		}
		page := lead + strings.TrimRight(rest[:cut], "\n")
		if tail := after.tail(limit / 8); len(page)+len(tail) <= limit {
			page += tail
		}
		pages, open, rest = append(pages, page), after, rest[cut:]
		if open.fence == "" {
			rest = strings.TrimLeft(rest, "\n")
		}
	}
	return pages
}

// cutAt returns where text, which is longer than room, is best cut.
func cutAt(text string, room int) int {
	head := text[:room]
	for _, mark := range []struct {
		text          string
		keep, quarter int
	}{{"\n\n#", 2, 3}, {"\n\n", 2, 3}, {"\n", 1, 2}, {" ", 1, 1}} {
		if at := strings.LastIndex(head, mark.text); at > 0 && at >= room*mark.quarter/4 {
			return at + mark.keep
		}
	}
	for cut := room; cut > room-utf8.UTFMax; cut-- {
		if utf8.RuneStart(text[cut]) {
			return cut
		}
	}
	return room
}

// An openBlock is the code block or table that a cut falls in.
type openBlock struct {
	// opener is the line that began the code block, and fence its backticks.
	opener, fence string
	heading       string
	lastLine      string
}

func (b openBlock) after(text string) openBlock {
	for line := range strings.Lines(text) {
		bare := strings.Trim(line, " >\n")
		// A block may be the first thing in a list item.
		unbulleted := strings.TrimLeft(bare, "-:.0123456789 ")
		switch info := strings.TrimLeft(unbulleted, "`"); {
		case b.fence != "":
			if strings.HasPrefix(bare, b.fence) && info == "" {
				b.opener, b.fence = "", ""
			}
		case strings.HasPrefix(unbulleted, "```") && !strings.Contains(info, "`"):
			b.opener, b.fence = unbulleted+"\n", strings.TrimSuffix(unbulleted, info)
		case strings.HasPrefix(bare, "|") && strings.Contains(bare, "---") && strings.Trim(bare, "|-: ") == "":
			b.heading = b.lastLine + strings.TrimSuffix(line, "\n") + "\n"
		case bare == "":
			b.heading = ""
		}
		b.lastLine = line
	}
	return b
}

// lead is what a page has to begin with for rest to read right, if that is short enough.
func (b openBlock) lead(rest string, most int) string {
	lead := b.opener
	if lead == "" && strings.HasPrefix(strings.TrimLeft(rest, " >"), "|") {
		lead = b.heading
	}
	if len(lead) > most {
		return ""
	}
	return lead
}

func (b openBlock) tail(most int) string {
	if b.fence == "" || len(b.fence) >= most {
		return ""
	}
	return "\n" + b.fence
}

// Clip shortens text to at most limit bytes, and ends it with an ellipsis if it was longer.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	cut := limit - len("…")
	if cut <= 0 {
		return ""
	}
	if space := strings.LastIndexAny(text[:cut+1], " \n"); space > cut*3/4 {
		cut = space
	}
	return strings.TrimRight(strings.ToValidUTF8(text[:cut], ""), " \n") + "…"
}
