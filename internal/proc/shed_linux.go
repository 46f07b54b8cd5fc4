package proc

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// ShedProgram unmaps the pages of this program's code and constants, of which an idle process needs
// few. They stay in the page cache while there is room, and are mapped again as they are touched.
func ShedProgram() {
	program, err := os.Readlink("/proc/self/exe")
	if err != nil {
		return
	}
	maps, _ := os.ReadFile("/proc/self/smaps")
	var start, end uintptr
	for line := range strings.Lines(string(maps)) {
		switch fields := strings.Fields(line); {
		case len(fields) < 2:
		case !strings.HasSuffix(fields[0], ":"):
			start, end = 0, 0
			if !strings.Contains(fields[1], "w") && strings.HasSuffix(line, " "+program+"\n") {
				_, _ = fmt.Sscanf(fields[0], "%x-%x", &start, &end)
			}
		case fields[0] == "Anonymous:" && fields[1] != "0":
			// A page that a loader or a debugger has written would be lost.
			end = 0
		case fields[0] == "Swap:" && fields[1] == "0" && end > start:
			_, _, _ = unix.Syscall(unix.SYS_MADVISE, start, end-start, unix.MADV_DONTNEED)
		}
	}
}
