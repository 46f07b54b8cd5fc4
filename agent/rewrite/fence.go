package rewrite

import (
	"path"
	"strings"
)

// Fence wraps text as a code block of a file's language, with a fence longer than any inside it.
func Fence(name, text string) string {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence + Language(name) + "\n" + strings.TrimSuffix(text, "\n") + "\n" + fence
}

// Language returns the tag that models know a file's language by.
func Language(name string) string {
	switch extension := strings.ToLower(strings.TrimPrefix(path.Ext(name), ".")); extension {
	case "py":
		return "python"
	case "js", "mjs", "cjs":
		return "javascript"
	case "ts":
		return "typescript"
	case "md":
		return "markdown"
	case "sh":
		return "bash"
	case "rs":
		return "rust"
	case "rb":
		return "ruby"
	case "yml":
		return "yaml"
	case "", "txt", "log":
		return "text"
	default:
		return extension
	}
}

// A Block is a fenced part of a reply.
type Block struct{ Language, Text string }

// Blocks returns the closed code blocks of a reply. A fence that nothing closes opens none.
func Blocks(reply string) []Block {
	var blocks []Block
	lines := split(strings.ReplaceAll(reply, "\r\n", "\n"))
	for at := 0; at < len(lines); at++ {
		fence, language := fenceOf(lines[at])
		if fence == "" {
			continue
		}
		end := closingFence(lines, at, fence)
		if end < 0 {
			continue
		}
		blocks = append(blocks, Block{language, lines.text(span{at + 1, end})})
		at = end
	}
	return blocks
}

func fenceOf(line string) (fence, language string) {
	line = strings.TrimSpace(line)
	language = strings.TrimLeft(line, "`")
	if len(line)-len(language) < 3 || strings.Contains(language, "`") {
		return "", ""
	}
	return line[:len(line)-len(language)], strings.ToLower(strings.TrimSpace(language))
}

// closingFence allows for a Markdown file's own blocks, which models nest without lengthening the fence.
func closingFence(lines document, open int, fence string) int {
	depth := 0
	for at := open + 1; at < len(lines); at++ {
		switch inner, language := fenceOf(lines[at]); {
		case len(inner) < len(fence):
		case language != "":
			depth++
		case depth == 0:
			return at
		default:
			depth--
		}
	}
	return -1
}
