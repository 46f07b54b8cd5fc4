package proc

import (
	"bytes"
	"testing"

	"pgregory.net/rapid"
)

func TestTailKeepsTheLastBytes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tail := &Tail{Size: rapid.IntRange(1, 20).Draw(t, "size")}
		var all []byte
		for _, piece := range rapid.SliceOf(rapid.SliceOf(rapid.Byte())).Draw(t, "pieces") {
			_, _ = tail.Write(piece)
			all = append(all, piece...)
		}
		if want := all[max(0, len(all)-tail.Size):]; !bytes.Equal(tail.Bytes(), want) {
			t.Errorf("kept %q, want %q", tail.Bytes(), want)
		}
	})
}
