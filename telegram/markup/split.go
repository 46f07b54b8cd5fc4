package markup

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// split cuts the page into messages. Each cut depends only on the text that would fit before it, or in the next message, and so it
// stays where it is as the page grows.
func (p *page) split(limit int) (parts []Part) {
	for start := p.skipLines(0); start < len(p.text); {
		end := p.reach(start, limit)
		if end < len(p.text) {
			end = p.cut(start, end, limit)
		}
		if shown := bytes.TrimRight(p.text[start:end], spaces); !blank(string(shown)) {
			parts = append(parts, p.part(start, start+len(shown)))
		}
		start = p.resume(end)
	}
	return parts
}

// reach returns how far a message that begins at start can go. Length is counted in the plain form, which is the longer one.
func (p *page) reach(start, limit int) int {
	var length, size, entities int
	var open style
	for _, r := range p.runsFrom(start) {
		for _, t := range r.style[open.shared(r.style):] {
			length, size, entities = length+units(t.after), size+len(t.open)+len(t.close), entities+1
		}
		open = r.style
		for at := max(r.start, start); at < r.end; {
			c, n := utf8.DecodeRune(p.text[at:])
			length, size = length+utf16.RuneLen(c), size+max(n, len(entity(c)))
			if length > limit || size > mostBytes || entities > mostEntities {
				return at
			}
			at += n
		}
	}
	return len(p.text)
}

// A seam is a place to cut. Higher is better.
type seam int

const (
	noSeam seam = iota
	betweenGraphemes
	withinPhrase // between words that belong together: in a link or inline code, or after a title
	betweenWords
	betweenSentences
	beforeIndentedLine
	betweenLines
	betweenBlocks
)

// cut chooses where a message ends that could go as far as reach: at the best seam of its second half.
func (p *page) cut(start, reach, limit int) int {
	// A code block that runs over begins the next message even if it is too long for that as well: while it is streamed,
	// nobody knows how long it will be. But the few words that introduce it are not sent alone for one that must be cut anyway.
	if last := p.runsFrom(reach)[0]; last.style.has(pre) && last.start > start {
		const introduction = 16 // as a share of the message
		if last.start-start > (reach-start)/introduction || p.reach(last.start, limit) >= last.end {
			return last.start
		}
	}
	// Only a grapheme that is longer than a message leaves no seam.
	end, best := reach, noSeam
	window := p.text[:min(reach+utf8.UTFMax, len(p.text))]
	runs := p.runsFrom(start)
	for at := start + len(firstGrapheme(window[start:])); at <= reach; at += len(firstGrapheme(window[at:])) {
		for runs[0].end < at {
			runs = runs[1:]
		}
		found, before := betweenGraphemes, runs[0]
		inWholeBlock := before.style.has(pre) && at < before.end && before.end <= reach
		if at-start >= (reach-start)/2 && !inWholeBlock {
			found = p.seamAt(at, before)
		}
		if found >= best {
			end, best = at, found
		}
	}
	return end
}

// seamAt rates the place between two graphemes, of which the first ends in the given run.
func (p *page) seamAt(at int, before run) seam {
	last, _ := utf8.DecodeLastRune(p.text[:at])
	gap := p.spaceAt(at)
	newlines := bytes.Count(gap, []byte("\n"))
	switch {
	case strings.ContainsRune(spaces, last):
		return betweenGraphemes
	case len(gap) == 0 && strings.ContainsRune("。！？，、；", last):
		return betweenWords
	case len(gap) == 0:
		return betweenGraphemes
	case slices.ContainsFunc(before.style, func(t *tag) bool { return t.title }), before.style.has(link, code) && at < before.end:
		return withinPhrase
	case newlines > 1:
		return betweenBlocks
	case newlines == 1 && gap[len(gap)-1] == '\n':
		return betweenLines
	case newlines == 1:
		return beforeIndentedLine
	case strings.ContainsRune(".!?…", last) && !p.endsNumber(at-1):
		return betweenSentences
	}
	return betweenWords
}

// endsNumber tells the dot of a list's marker from that of a sentence.
func (p *page) endsNumber(dot int) bool {
	return dot > 0 && '0' <= p.text[dot-1] && p.text[dot-1] <= '9'
}

// spaceAt returns the spaces and line ends at an offset, but for a last space that carries an accent.
func (p *page) spaceAt(at int) []byte {
	const longest = 256
	ahead := p.text[at:min(at+longest, len(p.text))]
	n := len(ahead) - len(bytes.TrimLeft(ahead, spaces))
	if n > 0 && len(firstGrapheme(ahead[n-1:])) > 1 {
		n--
	}
	return ahead[:n]
}

// skipLines moves past blank lines, and keeps the indentation of the next.
func (p *page) skipLines(at int) int { return at + bytes.LastIndexByte(p.spaceAt(at), '\n') + 1 }

// resume returns where the message after a cut begins. Within a line of code, even spaces are kept.
func (p *page) resume(end int) int {
	if next := p.skipLines(end); next > end || end == len(p.text) || p.runsFrom(end)[0].style.has(pre) {
		return next
	}
	return end + len(p.spaceAt(end))
}
