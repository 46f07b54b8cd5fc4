// Package property makes the property tests steady.
package property

import (
	"flag"
	"testing"

	// It declares the flag.
	_ "pgregory.net/rapid"
)

// Main is a TestMain that fixes the seed of the property tests. -rapid.seed=0 draws a fresh one.
func Main(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}
