package heif

import "iter"

// A cursor reads big-endian fields. Past the end it gives zeros, and sets short.
type cursor struct {
	rest  []byte
	short bool
}

func (c *cursor) take(size uint64) []byte {
	if size > uint64(len(c.rest)) {
		c.rest, c.short = nil, true
		return nil
	}
	taken := c.rest[:size]
	c.rest = c.rest[size:]
	return taken
}

func (c *cursor) number(size uint64) (n uint64) {
	for _, b := range c.take(size) {
		n = n<<8 | uint64(b)
	}
	return n
}

// header reads the start of a box that has versions.
func (c *cursor) header() (version, flags uint64) { return c.number(1), c.number(3) }

// width is that of a field which later versions have made wider.
func width(wide bool) uint64 {
	if wide {
		return 4
	}
	return 2
}

// boxes gives the type and content of each, up to one that is cut short.
func boxes(data []byte) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		for c := (cursor{rest: data}); len(c.rest) > 0; {
			size, kind := c.number(4), string(c.take(4))
			switch size {
			case 0:
				size = uint64(len(c.rest))
			case 1:
				size = c.number(8) - 16
			default:
				size -= 8
			}
			if content := c.take(size); c.short || !yield(kind, content) {
				return
			}
		}
	}
}

// open is at the content of the first box of a type, which is empty if there is none.
func open(data []byte, wanted string) *cursor {
	for kind, content := range boxes(data) {
		if kind == wanted {
			return &cursor{rest: content}
		}
	}
	return new(cursor)
}
