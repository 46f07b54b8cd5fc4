package chat

// BytesPerToken is a rule of thumb for English and code.
const BytesPerToken = 4

// Estimate stands in for the counts of a reply that was broken off after so many bytes. Servers send theirs only at the end.
func Estimate(req Request, written int) Usage {
	size := 0
	for _, m := range req.Messages {
		size += len(m.Text)
		for _, call := range m.Calls {
			size += len(call.Name) + len(call.Args)
		}
	}
	for _, t := range req.Tools {
		size += len(t.Name) + len(t.Description) + len(t.Parameters)
	}
	return Usage{Prompt: size / BytesPerToken, Output: (written + BytesPerToken - 1) / BytesPerToken}
}
