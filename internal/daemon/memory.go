package daemon

import "github.com/oa/oa/agent/memory"

func (f *features) addMemory() {
	f.memory = new(memory.Bank)
	f.add(f.memory)
}
