package heif

// mostItems bounds each of a file's lists. A panorama has some hundred tiles.
const mostItems = 4096

// An item is a picture, a tile of one, or the grid that joins tiles.
type item struct {
	kind       string
	extents    [][]byte
	properties []property
	// tiles are the ids of a grid's, row by row.
	tiles []uint64
}

type property struct {
	kind    string
	content []byte
}

func (it *item) property(kind string) *cursor {
	for _, p := range it.properties {
		if p.kind == kind {
			return &cursor{rest: p.content}
		}
	}
	return new(cursor)
}

// items are a file's, by id.
type items map[uint64]*item

func readItems(file, meta []byte) items {
	all := items{}
	list := open(meta, "iinf")
	version, _ := list.header()
	list.take(width(version > 0))
	for _, content := range boxes(list.rest) {
		entry := cursor{rest: content}
		version, _ := entry.header()
		if id, _ := entry.number(width(version > 2)), entry.take(2); len(all) < mostItems {
			all[id] = &item{kind: string(entry.take(4))}
		}
	}
	all.locate(open(meta, "iloc"), file, open(meta, "idat").rest)
	all.describe(open(meta, "iprp").rest)
	all.join(open(meta, "iref"))
	return all
}

// locate leaves an item with no extents if some of it is not in the file.
func (all items) locate(c *cursor, file, inline []byte) {
	const mostExtents = 64
	version, _ := c.header()
	sizes := c.number(2)
	for range min(c.number(width(version > 1)), mostItems) {
		it, source, indexSize := all[c.number(width(version > 1))], file, uint64(0)
		if version > 0 {
			if indexSize = sizes & 15; c.number(2)&15 != 0 {
				source = inline
			}
		}
		c.take(2)
		base, count, whole := c.number(sizes>>4&15), c.number(2), true
		if count > mostExtents {
			return
		}
		var extents [][]byte
		for range count {
			c.take(indexSize)
			from := cursor{rest: source}
			from.take(base + c.number(sizes>>12))
			length := c.number(sizes >> 8 & 15)
			if length == 0 {
				length = uint64(len(from.rest))
			}
			extents = append(extents, from.take(length))
			whole = whole && !from.short
		}
		if it != nil && whole && !c.short {
			it.extents = extents
		}
	}
}

func (all items) describe(iprp []byte) {
	const mostEach = 32
	var known []property
	for kind, content := range boxes(open(iprp, "ipco").rest) {
		if len(known) < mostItems {
			known = append(known, property{kind, content})
		}
	}
	c := open(iprp, "ipma")
	version, flags := c.header()
	size := 1 + flags&1
	for range min(c.number(4), mostItems) {
		it := all[c.number(width(version > 0))]
		for range c.number(1) {
			// The top bit marks an essential one, and they count from 1.
			index := c.number(size)&(1<<(8*size-1)-1) - 1
			if it != nil && index < uint64(len(known)) && len(it.properties) < mostEach {
				it.properties = append(it.properties, known[index])
			}
		}
	}
}

func (all items) join(c *cursor) {
	version, _ := c.header()
	for kind, content := range boxes(c.rest) {
		reference := cursor{rest: content}
		if grid := all[reference.number(width(version > 0))]; kind == "dimg" && grid != nil && grid.tiles == nil {
			for count := min(reference.number(2), mostItems); count > 0 && len(reference.rest) > 0; count-- {
				grid.tiles = append(grid.tiles, reference.number(width(version > 0)))
			}
		}
	}
}
