package gguf

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
)

// The value types that are not integers.
const (
	typeFloat32 = 6
	typeString  = 8
	typeArray   = 9
	typeFloat64 = 12
)

const longestText = 64 << 20

// A decoder reads little-endian values. After its first error it reads only zeros.
type decoder struct {
	in  *bufio.Reader
	at  int64
	err error
}

func (d *decoder) bytes(n uint64) []byte {
	if d.err == nil && n > longestText {
		d.err = errors.New("a text has an impossible length")
	}
	if d.err != nil {
		return nil
	}
	data := make([]byte, n)
	_, d.err = io.ReadFull(d.in, data)
	d.at += int64(n)
	return data
}

func (d *decoder) uint(width uint64) uint64 {
	var full [8]byte
	copy(full[:], d.bytes(width))
	return binary.LittleEndian.Uint64(full[:])
}

func (d *decoder) text() string { return string(d.bytes(d.uint(8))) }

// scalar reads a value of any type but an array, and returns it if it is an integer.
func (d *decoder) scalar(kind uint64) (n float64, integer bool) {
	widths := [...]uint64{1, 1, 2, 2, 4, 4, 4, 1, 0, 0, 8, 8, 8}
	switch {
	case kind == typeString:
		d.bytes(d.uint(8))
	case kind != typeArray && kind < uint64(len(widths)):
		return float64(d.uint(widths[kind])), kind != typeFloat32 && kind != typeFloat64
	case d.err == nil:
		d.err = errors.New("a value has an unknown type")
	}
	return 0, false
}

func (d *decoder) value(h *Header) {
	const mostLayers = 1024
	key, kind, count := d.text(), d.uint(4), uint64(1)
	switch kind {
	case typeString:
		start := d.at
		h.Text[key] = d.text()
		h.spans[key] = [2]int64{start, d.at}
		return
	case typeArray:
		kind, count = d.uint(4), d.uint(8)
	}
	for i := uint64(0); i < count && d.err == nil; i++ {
		if n, integer := d.scalar(kind); integer && count <= mostLayers {
			h.Numbers[key] += n / float64(count)
		}
	}
}

// tensor reads a tensor's description and returns its number of elements.
func (d *decoder) tensor() float64 {
	d.text()
	elements := 1.0
	for dimensions := d.uint(4); dimensions > 0 && d.err == nil; dimensions-- {
		elements *= float64(d.uint(8))
	}
	d.bytes(4 + 8) // type and offset
	return elements
}
