package envlist

import "testing"

func TestLastEntryCounts(t *testing.T) {
	getenv := Getter([]string{"A=1", "A=2=3", "AB=4"})
	if a, b := getenv("A"), getenv("B"); a != "2=3" || b != "" {
		t.Errorf("A = %q, B = %q", a, b)
	}
}
