// Package agent runs conversations: it asks a model, passes the model's calls
// through the gate, and records every step.
//
// A message is on disk before Submit returns, and a changing call before it
// runs. A turn's events reach each follower in order and end with one done
// event, whose status is "complete" only when the model finished its answer and
// that answer claims no change that did not happen. A slow follower never holds a turn up.
package agent
