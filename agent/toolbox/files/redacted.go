package files

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/agent/toolbox/textfile"
	"github.com/oa/oa/internal/secrets"
)

// checkPlaceholders refuses to put on disk the mark that the model sees in place
// of a secret. It counts over all files, so that one which holds the word can be moved.
func checkPlaceholders(env *tool.Env, changes []*change) error {
	added, shown := 0, ""
	for _, c := range changes {
		n := -countPlaceholders(c.before)
		if c.exists {
			n += countPlaceholders(c.after)
		}
		if added += n; n > 0 {
			shown = c.shown
		}
	}
	if added <= 0 || strings.HasPrefix(env.Session, tool.OwnerSession) {
		return nil
	}
	return fmt.Errorf("nothing was written: %[1]s stands for a secret that you are not shown, and would replace the real value in %[2]s. "+
		"Use file_edit on the text around it, with %[1]s in neither old_string nor new_string. If you mean that very word, write it with shell",
		secrets.Placeholder, shown)
}

func countPlaceholders(content []byte) int {
	// Only UTF-16 spells the word in other bytes, and then with zeros among them.
	if bytes.IndexByte(content, 0) >= 0 {
		if doc, err := textfile.Parse(content); err == nil {
			return strings.Count(doc.Text, secrets.Placeholder)
		}
	}
	return bytes.Count(content, []byte(secrets.Placeholder))
}
