package proc

import (
	"bytes"
	"os"
	"strconv"
)

// NiceSession gives the child's session a nice value. Where Linux shares the processor out by session, that of a
// process counts only against the others in its own. Elsewhere this does nothing.
func (c *Child) NiceSession(nice int) {
	file := "/proc/" + strconv.Itoa(c.Pid()) + "/autogroup"
	theirs, err := os.ReadFile(file)
	if ours, _ := os.ReadFile("/proc/self/autogroup"); err == nil && !bytes.Equal(theirs, ours) {
		// The kernel refuses an ordinary user more than ten changes a second. The child then keeps its share.
		_ = os.WriteFile(file, []byte(strconv.Itoa(nice)), 0)
	}
}
