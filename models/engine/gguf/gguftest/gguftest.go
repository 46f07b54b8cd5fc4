// Package gguftest makes tiny GGUF files for tests.
package gguftest

import "encoding/binary"

// File returns a model whose header is that of a 24-layer, 2,048-wide model with
// 32 heads, an 8,192-token window and 2.048 billion parameters, followed by data.
func File(architecture, data string) []byte {
	order := binary.LittleEndian
	out := order.AppendUint32([]byte("GGUF"), 3)
	long := func(values ...uint64) {
		for _, v := range values {
			out = order.AppendUint64(out, v)
		}
	}
	text := func(s string) { long(uint64(len(s))); out = append(out, s...) }
	short := func(v uint32) { out = order.AppendUint32(out, v) }
	key := func(name string, kind uint32) { text(name); short(kind) }
	number := func(name string, v uint32) { key(architecture+"."+name, 4); short(v) }

	long(1, 7)
	key("general.architecture", 8)
	text(architecture)
	key("tokenizer.ggml.pre", 8)
	text("default")
	key("tokenizer.ggml.tokens", 9)
	short(8)
	long(2)
	text("a")
	text("b")
	number("block_count", 24)
	number("embedding_length", 2048)
	number("attention.head_count", 32)
	number("context_length", 8192)

	text("weights")
	short(2)
	long(2048, 1e6)
	short(0)
	long(0)
	for len(out)%32 != 0 {
		out = append(out, 0)
	}
	return append(out, data...)
}
