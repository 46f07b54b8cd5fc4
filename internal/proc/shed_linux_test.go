package proc

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestShedProgramUnmapsCodeAndTheProgramGoesOn(t *testing.T) {
	mapped := func() (kibibytes int) {
		status, err := os.ReadFile("/proc/self/status")
		_, rest, _ := strings.Cut(string(status), "RssFile:")
		if _, scanErr := fmt.Sscan(rest, &kibibytes); err != nil || scanErr != nil {
			t.Skip("this kernel does not tell RssFile")
		}
		return kibibytes
	}
	before := mapped()
	ShedProgram()
	if after := mapped(); after >= before {
		t.Errorf("%d KiB of files were mapped before, and %d after", before, after)
	}
}
