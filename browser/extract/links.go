package extract

import "strings"

// Links returns the http and https addresses that stand in a text, each once.
func Links(text string) (links []string) {
	seen := map[string]bool{}
	for {
		at := strings.Index(text, "http")
		if at < 0 {
			return links
		}
		marked := strings.HasSuffix(text[:at], "](")
		text = text[at:]
		if !strings.HasPrefix(text, "http://") && !strings.HasPrefix(text, "https://") {
			text = text[len("http"):]
			continue
		}
		link := text[:urlLength(text)]
		text = text[len(link):]
		if !marked {
			link = strings.TrimRight(link, ".,;:!?'*")
		}
		if !seen[link] && !strings.HasSuffix(link, "…") && !strings.HasSuffix(link, "//") {
			seen[link] = true
			links = append(links, link)
		}
	}
}

// urlLength returns where the address that text begins with ends: at a space, or at a bracket that it did not open.
func urlLength(text string) int {
	depth, opened := 0, 0
	for i, r := range text {
		switch {
		case r == '(' || r == '[':
			if depth++; depth == 1 {
				opened = i
			}
		case r == ')' || r == ']':
			if depth--; depth < 0 {
				return i
			}
		case r <= ' ' || strings.ContainsRune("\"<>|`", r):
			return i
		}
	}
	if depth > 0 {
		return opened
	}
	return len(text)
}

// Unlinked leaves the text of each link in place of the link.
func Unlinked(markdown string) string {
	var plain strings.Builder
	for {
		before, after, linked := strings.Cut(markdown, "](http")
		if !linked {
			return plain.String() + before
		}
		depth := 0
		for i := len(before) - 1; i >= 0 && depth >= 0; i-- {
			switch before[i] {
			case ']':
				depth++
			case '[':
				if depth--; depth < 0 {
					before = before[:i] + before[i+1:]
				}
			}
		}
		plain.WriteString(before)
		markdown = strings.TrimPrefix(after[urlLength(after):], ")")
	}
}

// Gist returns a page's words on one line, for a preview: from its first heading on, and without addresses, pictures or the title.
func Gist(markdown, title string) string {
	const furniture = 1000
	if at := strings.Index(markdown, "\n#"); at > 0 && at < furniture && !strings.HasPrefix(markdown, "#") && len(markdown) > 2*at {
		markdown = markdown[at:]
	}
	var words []string
	for line := range strings.Lines(Unlinked(markdown)) {
		line = strings.TrimSpace(strings.TrimLeft(line, "#"))
		if line != title && !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "![") && !strings.HasPrefix(line, "|--") {
			words = append(words, strings.Fields(line)...)
		}
	}
	return strings.Join(words, " ")
}
