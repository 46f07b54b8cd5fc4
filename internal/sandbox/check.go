package sandbox

import (
	"runtime"
	"strings"

	"github.com/oa/oa/internal/doctor"
)

// Check reports the mechanism in use and what it cannot enforce here.
func (s *Sandbox) Check() []doctor.Finding {
	c := s.chosen()
	finding := doctor.Finding{Name: "sandbox", Level: doctor.OK, Detail: string(c.kind())}
	problems := []string{"commands are not confined, so each one asks"}
	if c.backend != nil {
		problems = c.backend.gaps()
	}
	if problems = append(problems, c.failures...); len(problems) > 0 {
		finding.Level = doctor.Warn
		finding.Detail += ": " + strings.Join(problems, "; ")
		finding.Repair = c.repair()
	}
	return []doctor.Finding{finding}
}

func (c *choice) repair() string {
	switch {
	case c.kind() == Bubblewrap:
		return "use Linux 6.12 or later with Landlock enabled"
	case runtime.GOOS == "windows":
		return "run oa inside WSL 2 with bubblewrap installed"
	case c.prefer != Auto && len(c.failures) == 0:
		return "set the sandbox back to auto"
	case runtime.GOOS == "darwin":
		return "start oa from a terminal that is not itself sandboxed"
	}
	return "install bubblewrap (apt, dnf or pacman), allow it unprivileged user namespaces, then run `oa shutdown`"
}
