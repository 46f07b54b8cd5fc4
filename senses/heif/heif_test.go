package heif

import (
	"bytes"
	"math/rand/v2"
	"os"
	"testing"
)

// The pixels are checked in senses/audio, which has ffmpeg.
func TestADamagedFileGivesAnErrorOrABoundedStream(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for name, tiles := range map[string]int{"tiles.heic": 6, "mirrored.heic": 1, "turned.avif": 1} {
		file, err := os.ReadFile("testdata/" + name)
		if err != nil {
			t.Fatal(err)
		}
		if p, err := Unpack(file); err != nil || !Is(file) || p.Columns*p.Rows != tiles {
			t.Fatalf("%s has %d×%d tiles: %v", name, p.Columns, p.Rows, err)
		}
		if _, err := Unpack(file[:bytes.Index(file, []byte("mdat"))+30]); err == nil {
			t.Errorf("%s is read although it is cut off", name)
		}
		for range 3000 {
			damaged := bytes.Clone(file)
			for range 3 {
				damaged[random.IntN(len(damaged))] = []byte{0, 1, 0x7f, 0xff}[random.IntN(4)]
			}
			if p, _ := Unpack(damaged); len(p.Stream) > 10*len(file) {
				t.Fatalf("%d bytes became %d", len(file), len(p.Stream))
			}
		}
	}
}
