package history

import (
	"strings"
)

// CutReply keeps of the last reply only what a listener has heard, marks it as interrupted, and reports whether
// there was one to cut. No request has held that reply yet, so the next still extends the last. The whole text
// stays in the store, off the chain. heard may begin in the replies before it.
func (c *Conversation) CutReply(heard string) (bool, error) {
	last := len(c.entries) - 1
	if last < 0 || c.entries[last].Kind != Reply || len(c.entries[last].Calls) > 0 {
		return false, nil
	}
	whole := c.entries[last]
	c.entries, c.view = c.entries[:last:last], view{sent: last}
	kept := overlap(strings.TrimSpace(heard), strings.TrimSpace(strings.TrimSuffix(whole.Text, Unfinished)))
	if kept == "" {
		kept = noReply
	} else {
		kept += Unfinished
	}
	if err := c.Append(Entry{Kind: Reply, Text: kept}); err != nil {
		c.entries = append(c.entries, whole)
		return false, err
	}
	return true, c.EndTurn(Stopped)
}

// overlap returns the longest end of before that text begins with, or all of text if before holds it.
func overlap(before, text string) string {
	// A shorter end than this matches by chance.
	const least = 8
	if strings.Contains(before, text) {
		return text
	}
	for i := 0; i == 0 || i <= len(before)-least; i++ {
		if strings.HasPrefix(text, before[i:]) {
			return before[i:]
		}
	}
	return ""
}
