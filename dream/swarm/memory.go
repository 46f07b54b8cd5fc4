package swarm

import (
	"encoding/json"
	"fmt"
	"slices"
)

// The bounds of the lists. Only the swarm's own entries make way, oldest first.
const (
	mostLogged   = 200
	mostInsights = 30
	mostFailed   = 500
	mostQueued   = 12
	// longestText is that of a run's description, by which a hypothesis is known again.
	longestText = 200
)

// A Memory is what the roles share. The owner may edit it at any time, so it is read anew for each change.
type Memory struct {
	BestConfig            *Best   `json:"best_config"`
	ExperimentLog         []Entry `json:"experiment_log"`
	ArchitecturalInsights []Note  `json:"architectural_insights"`
	FailedApproaches      []Note  `json:"failed_approaches"`
	HypothesisQueue       []Note  `json:"hypothesis_queue"`
	// LastRun marks how far autoresearch.jsonl has been taken in, so that what the owner deletes does not come back.
	LastRun string `json:"last_run,omitempty"`
}

// Best is the kept run that stands.
type Best struct {
	Experiment string  `json:"experiment"`
	Metric     string  `json:"metric"`
	Value      float64 `json:"value"`
	Baseline   float64 `json:"baseline"`
	Run        int     `json:"run"`
	Commit     string  `json:"commit,omitempty"`
	Branch     string  `json:"branch,omitempty"`
	// Changes lead there from the baseline.
	Changes []string `json:"changes"`
}

// An Entry is a run in short.
type Entry struct {
	Experiment string   `json:"experiment"`
	Run        int      `json:"run"`
	Hypothesis string   `json:"hypothesis"`
	Status     string   `json:"status"`
	Value      *float64 `json:"value"`
	Reason     string   `json:"reason,omitempty"`
}

// A role is one of the five.
type role string

const (
	researcher role = "Researcher"
	monitor    role = "Monitor"
	evaluator  role = "Evaluator"
	critic     role = "Critic"
	maintainer role = "Flow Maintainer"
)

// A Note is an insight, a failed approach or a hypothesis. The owner may write one as a plain string.
type Note struct {
	Text string `json:"text"`
	// By is "" for the owner. Experiment is the name of the one for which it holds, or "" for all.
	By         role   `json:"by,omitempty"`
	Experiment string `json:"experiment,omitempty"`
	// Run and Evidence come from the log.
	Run      int    `json:"run,omitempty"`
	Evidence string `json:"evidence,omitempty"`
	// Change is the fingerprint of a failed diff.
	Change string `json:"change,omitempty"`
}

// UnmarshalJSON implements json.Unmarshaler.
func (n *Note) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &n.Text) == nil {
		return nil
	}
	type plain Note
	if err := json.Unmarshal(data, (*plain)(n)); err != nil || n.Text != "" {
		return err
	}
	// Written back, it would have lost what it says.
	return fmt.Errorf(`%.60s has no "text"`, data)
}

// about returns the notes that hold for an experiment.
func about(experiment string, notes []Note) []Note {
	return slices.DeleteFunc(slices.Clone(notes), func(n Note) bool { return n.Text == "" || n.Experiment != "" && n.Experiment != experiment })
}

// MarshalJSON leaves a plain string as the owner wrote it.
func (n Note) MarshalJSON() ([]byte, error) {
	if n == (Note{Text: n.Text}) {
		return json.Marshal(n.Text)
	}
	type plain Note
	return json.Marshal(plain(n))
}

// add appends a note unless it is there.
func add(notes []Note, n Note) []Note {
	if slices.Contains(notes, n) {
		return notes
	}
	return append(notes, n)
}

// trim keeps the lists within their bounds, and makes each a list in JSON even if it is empty.
func (m *Memory) trim() {
	m.ExperimentLog = append([]Entry{}, last(m.ExperimentLog, mostLogged)...)
	m.ArchitecturalInsights = within(m.ArchitecturalInsights, mostInsights)
	m.FailedApproaches = within(m.FailedApproaches, mostFailed)
	m.HypothesisQueue = within(m.HypothesisQueue, mostQueued)
}

func within(notes []Note, most int) []Note {
	kept := []Note{}
	for _, n := range slices.Backward(notes) {
		if n.By != "" {
			most--
		}
		if n.By == "" || most >= 0 {
			kept = append(kept, n)
		}
	}
	slices.Reverse(kept)
	return kept
}

func last[T any](items []T, n int) []T { return items[max(len(items)-n, 0):] }
