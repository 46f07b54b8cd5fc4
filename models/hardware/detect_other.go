//go:build !linux && !darwin && !windows

package hardware

func detect() Machine { return Machine{} }
