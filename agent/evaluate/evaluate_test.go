package evaluate

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/oa/oa/agent/character"
	"github.com/oa/oa/agent/compact"
	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/models/chat"
)

func TestVerdictsInManyForms(t *testing.T) {
	for answer, reason := range map[string]string{
		`{"correctness":5,"completeness":4,"efficiency":3,"quality":2,"communication":1,"reason":"It \"works\"."}`:                      `It "works".`,
		"```json\n{\"Correctness\": \"5\", \"completeness\": 4.0, 'efficiency': 3, quality: 2, \"communication\": 1, \"reason\": \"cut": "",
		"- **Correctness**: 5/5\n- **Completeness:** 4\nEfficiency - 3 out of 5\n| Quality | 2 |\ncommunication = 1.\nReason: slow":     "slow",
		`{"correctness":{"score":5},"completeness":{"score":4},"efficiency":{"score":3},"quality":{"score":2},"communication":1}`:       "",
	} {
		if v, err := parseVerdict(answer); err != nil || v != (verdict{[...]int{5, 4, 3, 2, 1}, reason}) {
			t.Errorf("%s gives %+v, %v", answer, v, err)
		}
	}
}

func TestNoScoreIsMadeUp(t *testing.T) {
	const others = "correctness: 5\ncompleteness: 4\nefficiency: 3\ncommunication: 1\n"
	for _, quality := range []string{"", "quality: good", "quality: 0", "quality: 9", "quality: -2", "quality: 4.5", "quality: 4/10", "quality: 1-5", "quality: 1 to 5"} {
		if v, err := parseVerdict(others + quality); err == nil || !strings.Contains(err.Error(), "quality") {
			t.Errorf("%q gives %+v, %v", quality, v, err)
		}
	}
}

func said(text string) history.Entry   { return history.Entry{Kind: history.Said, Text: text} }
func answer(text string) history.Entry { return history.Entry{Kind: history.Reply, Text: text} }

func step(id, output string, changed ...string) []history.Entry {
	return []history.Entry{
		{Kind: history.Reply, Calls: []chat.Call{{ID: id, Name: "shell", Args: id + " " + output}}},
		{Kind: history.Result, CallID: id, CallName: "shell", Text: output, Changed: changed},
	}
}

func TestRecordHoldsTheLastTaskAndFits(t *testing.T) {
	entries := []history.Entry{said("old task"), answer("old answer"), said("new task")}
	for i := range 300 {
		entries = append(entries, step(fmt.Sprint("call-", i), strings.Repeat("語", i*7%900))...)
		if i == 20 {
			entries = append(entries, said("steered"))
		}
	}
	done := task{entries: compact.LastTask(append(entries, answer("new answer "+strings.Repeat("é", 9000))), nil)}
	for _, window := range []int{0, 512, 2048, 8192, 1 << 20} {
		record := done.record(recordBytes(window))
		if len(record) > recordBytes(window) || !utf8.ValidString(record) || strings.Contains(record, "old") {
			t.Errorf("window %d: %d bytes for %d", window, len(record), recordBytes(window))
		}
		for _, part := range []string{"new task", "steered", "new answer", "300 in all", "call-299", "left out"} {
			if !strings.Contains(record, part) {
				t.Errorf("window %d: %q is missing", window, part)
			}
		}
	}
}

func TestKindFollowsWhatChanged(t *testing.T) {
	for want, done := range map[character.TaskType]task{
		character.Analysis: {entries: step("a", "")},
		character.Document: {entries: step("a", "", "/p/README.MD")},
		character.Code:     {entries: step("a", "", "/p/a.md", "/p/Makefile")},
		character.Plan:     {session: history.Session{Planning: true}},
	} {
		if got := done.kind(); got != want {
			t.Errorf("%s is taken for %s", want, got)
		}
	}
}
