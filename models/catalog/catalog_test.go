package catalog

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/dustin/go-humanize"

	"github.com/oa/oa/models/hardware"
)

func TestChoiceForAMachine(t *testing.T) {
	const gb = 1 << 30 * 97 / 100 // The firmware and the kernel keep a little.
	for _, c := range []struct {
		machine hardware.Machine
		want    string
		window  int
	}{
		{hardware.Machine{RAM: 2 * gb, Cores: 2}, "smollm2:1.7b", 4096},
		{hardware.Machine{RAM: 4 * gb, Cores: 1}, "qwen3.5:2b", 16384},
		{hardware.Machine{RAM: 24 * gb, Cores: 2}, "qwen3.5:2b", 16384},
		{hardware.Machine{RAM: 8 * gb, Cores: 4}, "qwen3.5:4b", 32768},
		{hardware.Machine{RAM: 16 * gb, Cores: 8}, "qwen3.5:9b", 32768},
		{hardware.Machine{RAM: 32 * gb, Cores: 2}, "qwen3.6:35b-a3b", 16384},
		{hardware.Machine{RAM: 128 * gb, Cores: 64}, "qwen3.6:35b-a3b", 32768},
		{hardware.Machine{RAM: 16 * gb, Cores: 2, GPU: hardware.NVIDIA, VRAM: 8 << 30}, "qwen3.5:9b", 32768},
		{hardware.Machine{RAM: 32 * gb, Cores: 8, GPU: hardware.NVIDIA, VRAM: 24 << 30}, "qwen3.8:27b", 65536},
		{hardware.Machine{Cores: 4}, "qwen3.5:4b", 32768},
	} {
		list := Builtin().Candidates(c.machine)
		if got := list[0]; got.Name != c.want || got.Window(c.machine) != c.window {
			t.Errorf("%v: got %s with %d tokens, want %s with %d", c.machine, got.Name, got.Window(c.machine), c.want, c.window)
		}
		if last := list[len(list)-1]; last.Name != "smollm2:1.7b" || !last.Weak {
			t.Errorf("%v: the last resort is %s", c.machine, last.Name)
		}
		if better := Builtin().Upgrade(c.machine); better.Weak || better.Name == "" {
			t.Errorf("%v: the upgrade is %q", c.machine, better.Name)
		}
	}
}

func TestChoiceOfASeer(t *testing.T) {
	for want, machine := range map[string]hardware.Machine{
		"":                                 {RAM: 4e9, Cores: 4},
		"qwen3.5:2b":                       {RAM: 24e9, Cores: 2},
		"qwen3.5:9b qwen3.5:4b qwen3.5:2b": {RAM: 128e9, Cores: 64},
	} {
		if got := strings.Join(Catalog{Models: Builtin().Seers(machine)}.Names(), " "); got != want {
			t.Errorf("%v: got %q, want %q", machine, got, want)
		}
	}
}

func TestEntriesAreComplete(t *testing.T) {
	for _, m := range Builtin().Models {
		_, family := Builtin().Families[m.Family]
		fileless := slices.ContainsFunc(m.Sources, func(s Source) bool { return len(s.Files) == 0 })
		if !family || fileless || len(m.Sources) == 0 || m.Parameters*float64(m.Weights*m.CachePerToken)*float64(m.MaxWindow) == 0 {
			t.Errorf("%s is incomplete: %+v", m.Name, m)
		}
	}
}

func TestEstimateStaysWithinTheTrainedWindow(t *testing.T) {
	roomy := hardware.Machine{RAM: 64 << 30, Cores: 8}
	if short, unknown := Estimate(1e9, 2048).Window(roomy), Estimate(5e9, 0).Window(roomy); short != 2048 || unknown != 32768 {
		t.Errorf("windows = %d, %d", short, unknown)
	}
}

func TestTheManualGivesTheListedSizes(t *testing.T) {
	manual, err := os.ReadFile("../../docs/models.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, m := range Builtin().Models {
		_, row, _ := strings.Cut(string(manual), "\n| `"+m.Name+"`")
		_, cell, _ := strings.Cut(row, "| ")
		if size := humanize.Bytes(uint64(m.Weights)); !strings.HasPrefix(cell, size) {
			t.Errorf("docs/models.md must give %s as %s", m.Name, size)
		}
	}
}
