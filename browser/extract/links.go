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
