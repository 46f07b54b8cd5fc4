package keymap

import (
	"maps"
	"slices"
	"testing"

	"github.com/oa/oa/desktop/screen"
)

func TestGuestsKeepTheirPlacesUntilTheMapIsFull(t *testing.T) {
	var m Map
	if n, changed := m.Admit([]screen.Key{'a', '~', screen.Enter, screen.F1 + 23}); n != 4 || changed {
		t.Errorf("keys of a US keyboard: %d, %v", n, changed)
	}
	var keys []screen.Key
	for r := range rune(100) {
		keys = append(keys, screen.KeyOf('一'+r))
	}
	n, changed := m.Admit(keys)
	places := map[[2]int]bool{}
	for _, k := range keys[:n] {
		stroke, _ := m.Stroke(k)
		places[[2]int{int(stroke.Code), len(stroke.Held)}] = true
	}
	if n != 2*usKeys || !changed || len(places) != n {
		t.Errorf("%d admitted to %d places", n, len(places))
	}
}

func TestSureIsWhatEveryLayoutHas(t *testing.T) {
	if sure := Sure(new(Map).String()); len(sure) != '~'-' '+1 {
		t.Errorf("a US keyboard has %d characters", len(sure))
	}
	const two = `xkb_symbols "(unnamed)" {
	key <AE01> { symbols[Group1]= [ 1, exclam, at ], symbols[Group2]= [ 1, exclam, at ] };
	key <AD01> {
		type= "ALPHABETIC",
		symbols[Group1]= [ q, Q ],
		symbols[Group2]= [ Cyrillic_shorti, Cyrillic_SHORTI ]
	};
	key <SPCE> { [ space ] };
};`
	if sure := slices.Sorted(maps.Keys(Sure(two))); !slices.Equal(sure, []screen.Key{' ', '!', '1'}) {
		t.Errorf("%v", sure)
	}
}
