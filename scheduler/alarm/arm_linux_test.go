package alarm

import (
	"testing"
	"time"
)

// Wait would hide a failure here, by falling back to glances.
func TestTheKernelRingsAtATimeOfDay(t *testing.T) {
	never, stop, err := arm(time.Time{})
	if err != nil {
		t.Fatal(err)
	}
	defer stop()
	until := time.Now().Round(0).Add(30 * time.Millisecond)
	rung, stopSecond, err := arm(until)
	if err != nil {
		t.Fatal(err)
	}
	defer stopSecond()
	<-rung
	if early := time.Until(until); early > 0 {
		t.Errorf("it rang %v early", early)
	}
	select {
	case <-never:
		t.Error("an alarm with no time rang")
	default:
	}
}
