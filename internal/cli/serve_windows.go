package cli

import "fmt"

// becomeService fails, since Windows cannot replace a process. No entry there is supervised.
func becomeService(program string) error {
	return fmt.Errorf("hand over to %s: start it with `oa serve --background`", program)
}
