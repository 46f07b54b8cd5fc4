package catalog

import (
	"cmp"

	"github.com/oa/oa/models/hardware"
)

const (
	// workingMemory is what an engine needs beside weights and cache.
	workingMemory = 512 << 20
	// A model is chosen only if usefulWindow fits; one that is named gets leastWindow whatever happens.
	usefulWindow = 8192
	leastWindow  = 4096
	// A core writes about 17 tokens a second for each billion 4-bit parameters, so
	// billionsPerCore keeps a model at 10 a second. Past usefulCores, memory bandwidth is the limit.
	billionsPerCore = 1.7
	usefulCores     = 8
)

// Candidates lists the models to try on a machine: those that fit and are quick
// enough, best first. It always ends with the catalog's last resort.
func (c Catalog) Candidates(machine hardware.Machine) (list []Model) {
	smallest := c.smallestCapable().Name
	for _, m := range c.Models {
		need := m.memory(usefulWindow)
		quick := cmp.Or(m.ActiveParameters, m.Parameters) <= billionsPerCore*float64(min(machine.Cores, usefulCores))
		// A slow model that can do the work beats a quick one that cannot.
		onCPU := need <= spareRAM(machine) && (quick || m.Name == smallest)
		if !m.OnRequest && (m.Weak || onCPU || need <= spareVRAM(machine)) {
			list = append(list, m)
		}
	}
	return list
}

// Seers lists the models to try where one is wanted only for its eyes: those that fit with a projector, best first. It may be empty.
func (c Catalog) Seers(machine hardware.Machine) []Model {
	// A model above mostBillions is too large a download for that. projector is an allowance, in bytes.
	const mostBillions, projector = 9, 1e9
	var seeing Catalog
	for _, m := range c.Models {
		if m.CanSee() && m.Parameters <= mostBillions {
			m.Weights += projector
			seeing.Models = append(seeing.Models, m)
		}
	}
	return seeing.Candidates(machine)
}

// Upgrade is the model to recommend to someone who runs a weak one.
func (c Catalog) Upgrade(machine hardware.Machine) Model {
	if list := c.Candidates(machine); len(list) > 0 && !list[0].Weak {
		return list[0]
	}
	return c.smallestCapable()
}

func (c Catalog) smallestCapable() (smallest Model) {
	for _, m := range c.Models {
		if !m.Weak {
			smallest = m
		}
	}
	return smallest
}

// Window chooses the context size, in tokens: the largest power of two that fits
// beside the weights and that the machine can read in reasonable time.
func (s Shape) Window(machine hardware.Machine) int {
	window, room := 32768, spareRAM(machine)
	switch {
	case s.memory(usefulWindow) <= spareVRAM(machine):
		// A cache that spills out of the GPU slows every token.
		window, room = 65536, spareVRAM(machine)
	case machine.Cores < 4:
		window = 16384
	}
	for window > leastWindow && s.memory(window) > room {
		window /= 2
	}
	return min(window, cmp.Or(s.MaxWindow, window))
}

// Estimate gives the shape of a model of which only the size on disk is known,
// taking it for a 4-bit dense model with grouped-query attention.
func Estimate(weights int64, maxWindow int) Shape {
	const bytesPerBillion = 0.6e9
	s := Shape{Parameters: float64(weights) / bytesPerBillion, Weights: weights, MaxWindow: maxWindow, CachePerToken: 144 << 10}
	if s.Parameters > 12 {
		s.CachePerToken = 256 << 10
	}
	return s
}

func (s Shape) memory(window int) int64 {
	return s.Weights + s.CachePerToken*int64(min(window, cmp.Or(s.MaxWindow, window))) + workingMemory
}

// spareRAM leaves room for the system and the owner's own programs.
func spareRAM(m hardware.Machine) int64 {
	const assumed = 8 << 30
	ram := cmp.Or(m.RAM, assumed)
	return ram - max(ram/4, 3<<29)
}

// spareVRAM leaves room for the display.
func spareVRAM(m hardware.Machine) int64 { return m.VRAM - 512<<20 }
