package outline

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// name works out what a control is called, after the accessible-name rules, and then from whatever else the page offers.
func (n *Node) name() {
	n.hint = tidy(cmp.Or(n.Attr("placeholder"), n.Attr("aria-placeholder"), n.Attr("data-placeholder"), n.Attr("title")))
	own := n.ownName()
	n.Name = Clip(cmp.Or(n.givenName(), n.labelText(), own, n.hint), longestName)
	if old := n.replaces; old != nil {
		// An editor's own name says only that it is one.
		n.Name = Clip(cmp.Or(old.givenName(), n.labelText(), tidy(old.Attr("placeholder")), n.Name), longestName)
	}
	switch {
	case n.holdsValue() || n.Tag == "input" && n.Role != Button:
		if n.Name == "" {
			n.hint = strings.Join(identifierWords(cmp.Or(n.Attr("name"), n.Attr("id"))), " ")
		}
		if n.Type() == "search" || n.Type() == "email" {
			n.hint = cmp.Or(n.hint, n.Type())
		}
	case n.wraps:
	case n.repeatsLink():
		n.Role = ""
	case n.Name == "":
		if n.Name = n.iconName(); n.takesInput() {
			// It is only a guess, which the text beside it may better.
			n.hint = n.Name
		}
	case own != "" && own != n.Name:
		n.hint = Clip(own, longestName)
	case n.hint == "" && !strings.ContainsFunc(n.Name, unicode.IsLetter):
		n.hint = cmp.Or(symbolNames[strings.TrimSuffix(n.Name, "\ufe0f")], n.iconName())
	}
}

// givenName is the one that ARIA attributes give.
func (n *Node) givenName() string {
	var parts []string
	for id := range strings.FieldsSeq(n.Attr("aria-labelledby")) {
		if other := n.element(id); other != nil && (other != n || !n.holdsValue()) {
			parts = append(parts, cmp.Or(other.Attr("aria-label"), other.words(n, false), other.words(n, true)))
			other.spoken = other.spoken || other.Tag == "label"
		}
	}
	return cmp.Or(tidy(strings.Join(parts, " ")), tidy(n.Attr("aria-label")))
}

func (n *Node) labelText() string {
	var parts []string
	for _, label := range n.labels {
		text := cmp.Or(label.words(n, false), label.words(n, true))
		parts, label.spoken = append(parts, text), n.Shown && len(text) <= longestName
	}
	return strings.TrimRight(tidy(strings.Join(parts, " ")), ": ")
}

func (n *Node) ownName() string {
	switch {
	case n.Tag == "input" && n.Role == Button:
		return tidy(cmp.Or(n.Attr("alt"), n.value, map[string]string{"submit": "Submit", "reset": "Reset"}[n.Type()]))
	case n.holdsValue() || n.wraps:
		return ""
	case n.is("img", "area"):
		return tidy(n.Attr("alt"))
	}
	if seen := n.words(n, false); strings.ContainsFunc(seen, unicode.IsLetter) {
		return seen
	}
	return n.words(n, true)
}

func (n *Node) holdsValue() bool { return n.Editable() || n.Role == Combobox }

// words returns the text in n that names the control. With unseen set it has that for screen readers too.
func (n *Node) words(control *Node, unseen bool) string {
	var b strings.Builder
	var add func(each *Node)
	add = func(each *Node) {
		switch {
		case b.Len() > 2*longestName || each.is("script", "style", "desc"):
			return
		case each.isText() || each.pseudo:
			if each.Shown || each.readable && control.Shown && !control.hasShownText() || unseen && (each.style != nil || n.style == nil || each.Parent.Tag == "title") {
				b.WriteString(each.marked())
			}
			return
		case each == n:
		case each == control || each.holdsValue() || slices.Contains([]string{"group", "menu", "listbox"}, each.aria()):
			return
		case each.Role != "" && n == control && n.Role != Link && n.Role != Button:
			return
		case each.style != nil && each.Attr("aria-label")+each.Attr("alt") != "":
			b.WriteString(" " + cmp.Or(each.Attr("aria-label"), each.Attr("alt")) + " ")
			return
		case each.Attr("aria-hidden") == "true" && !unseen:
			return
		}
		gap := ""
		if !each.inline() || each.Tag == "title" {
			gap = " "
		}
		b.WriteString(gap)
		for _, child := range each.Children {
			add(child)
		}
		b.WriteString(gap)
	}
	add(n)
	return tidy(b.String())
}

func (n *Node) hasShownText() bool {
	for each := range n.All() {
		if each.Shown && strings.TrimSpace(each.Text) != "" {
			return true
		}
	}
	return false
}

// Content returns the text that is shown in n, or all that of an option.
func (n *Node) Content() string {
	if n.Tag == "option" && n.Attr("label") != "" {
		return tidy(n.Attr("label"))
	}
	var b strings.Builder
	var add func(each *Node)
	add = func(each *Node) {
		if each.Shown && !each.pseudo || n.Tag == "option" {
			b.WriteString(each.marked())
		}
		for _, child := range each.Children {
			gap := ""
			if !child.inline() {
				gap = " "
			}
			b.WriteString(gap)
			add(child)
			b.WriteString(gap)
		}
	}
	add(n)
	return tidy(b.String())
}

// Value returns what a field holds or a drop-down shows. For a password it returns only whether there is one.
func (n *Node) Value() string {
	switch {
	case n.Secret && n.value != "":
		return Masked
	case n.Tag == "select":
		var chosen []string
		for _, option := range n.Options() {
			if option.checked {
				chosen = append(chosen, option.Content())
			}
		}
		return strings.Join(chosen, ", ")
	case n.Role == File:
		return n.value[strings.LastIndex(n.value, `\`)+1:]
	case !n.holdsValue():
		return ""
	case n.drawsItself():
		return n.Proxy.drawnLines()
	case n.is("input", "textarea"):
		return n.value
	}
	return cmp.Or(n.Attr("aria-valuetext"), n.Attr("aria-valuenow"), n.Content())
}

// Masked stands for a password of any length.
const Masked = "••••"

var symbolNames = map[string]string{
	"×": "close", "✕": "close", "✖": "close", "✗": "close", "❌": "close", "🗑": "delete", "✎": "edit", "✏": "edit", "🖉": "edit", "🔍": "search", "🔎": "search",
	"⚙": "settings", "☰": "menu", "★": "star", "☆": "star", "⭐": "star", "♥": "like", "❤": "like", "♡": "like", "🛒": "cart", "🔔": "notifications",
	"💾": "save", "📎": "attach", "🖨": "print", "▶": "play", "⏸": "pause", "↻": "refresh", "⟳": "refresh", "🏠": "home", "👁": "show", "−": "minus",
}

// iconPrefixes begin the class that says which picture an icon set is to draw. iconModifiers say only how.
var (
	iconPrefixes  = []string{"fa", "bi", "mdi", "icon", "icons", "ico", "glyphicon", "lucide", "feather", "octicon", "ri", "ti", "pi", "btn", "button"}
	iconModifiers = strings.Fields("solid regular light brands fw lg sm xs md xl 2x 3x fill outline outlined line small large primary secondary default only svg png material symbols o alt")
)

// pictureName is what a picture's author says that it shows.
func (n *Node) pictureName() string {
	name := cmp.Or(n.givenName(), tidy(n.Attr("alt")))
	for _, child := range n.Children {
		if name == "" && n.Tag == "svg" && child.Tag == "title" {
			name = child.words(n, true)
		}
	}
	return cmp.Or(name, tidy(n.Attr("title")))
}

// isIcon is true of an element with no words that a font or a style may draw a picture in.
func (n *Node) isIcon() bool {
	return (n.is("i", "span", "em") || strings.Contains(n.Tag, "icon")) &&
		!n.has(func(each *Node) bool {
			return each.isText() && each.Shown && tidy(strings.Map(withoutIcons, each.Text)) != "" || each.isControl() || each.Tag == "img"
		})
}

// iconName guesses at a control with no words from what its author called it.
func (n *Node) iconName() string {
	inside := n.Where(func(each *Node) bool { return !each.isText() })
	for _, each := range inside {
		if title := tidy(each.Attr("title")); title != "" {
			return Clip(title, longestName)
		}
	}
	for _, each := range slices.Backward(inside) {
		sources := []string{each.Attr("data-icon"), each.Attr("icon")}
		if each.is("use", "img") {
			source := cmp.Or(each.Attr("href"), each.Attr("xlink:href"), each.Attr("src"))
			if file := source[strings.LastIndexAny(source, "#/")+1:]; !strings.HasPrefix(source, "data:") {
				sources = append(sources, strings.TrimSuffix(file, path.Ext(file)))
			}
		}
		for class := range strings.FieldsSeq(each.Attr("class")) {
			if slices.ContainsFunc(identifierWords(class), func(w string) bool { return slices.Contains(iconPrefixes, w) }) {
				sources = append(sources, class)
			}
		}
		if name := firstName(sources...); name != "" {
			return name
		}
	}
	return firstName(n.Attr("data-action"), n.Attr("data-testid"), n.Attr("name"), n.Attr("id"), n.Attr("class"))
}

func firstName(identifiers ...string) string {
	for _, identifier := range identifiers {
		words := slices.DeleteFunc(identifierWords(identifier), func(w string) bool {
			return slices.Contains(iconPrefixes, w) || slices.Contains(iconModifiers, w) || strings.ContainsFunc(w, unicode.IsDigit)
		})
		if len(words) > 0 && len(words) <= 3 {
			return Clip(strings.Join(words, " "), 40)
		}
	}
	return ""
}

// identifierWords takes apart "first_name" and "firstName".
func identifierWords(identifier string) []string {
	var b strings.Builder
	before := ' '
	for _, r := range Clip(identifier, longestName) {
		if unicode.IsUpper(r) && unicode.IsLower(before) {
			b.WriteByte(' ')
		}
		b.WriteRune(r)
		before = r
	}
	return wordsOf(b.String())
}

// wordsOf returns the words of a text in lower case.
func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !unicode.IsMark(r) })
}

// tidy puts a text on one line, and drops the characters that draw nothing and could carry a hidden message.
func tidy(text string) string {
	return strings.Join(strings.Fields(strings.Map(func(r rune) rune {
		joiner := r == '\u200c' || r == '\u200d'
		if r > unicode.MaxASCII && unicode.Is(unicode.Cf, r) && !joiner || unicode.IsControl(r) && !unicode.IsSpace(r) {
			return -1
		}
		return r
	}, text)), " ")
}

// Clip shortens a text to at most so many bytes, and marks where it did.
func Clip(text string, most int) string {
	const mark = "…"
	if len(text) <= most {
		return text
	}
	end := max(most-len(mark), 0)
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + mark
}
