package policy

import "github.com/oa/oa/agent/exposure"

// Delegated returns the rights of a sub-agent that r starts. read is its own record of untrusted text, which begins as r's.
func (r *Rights) Delegated(read *exposure.State) *Rights { return r.exposedTo(read).Child(Delegate) }

func (r *Rights) exposedTo(read *exposure.State) *Rights {
	if r == nil {
		return nil
	}
	exposed := *r
	exposed.Exposure, exposed.Owner, exposed.Parent = read, false, r.Parent.exposedTo(read)
	return &exposed
}
