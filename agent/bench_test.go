package agent_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	ms "github.com/oa/oa/internal/testkit/modelserver"
)

// BenchmarkToolRound reports oa's own time from one reply to the next request,
// for a file_read of 1 KB: the median of all rounds, and of those round the 50th and the 500th.
func BenchmarkToolRound(b *testing.B) {
	const rounds = 520
	for b.Loop() {
		w := newWorld(b, ms.Config{API: ms.OpenAI, Window: 1 << 20, DropBodies: true, Script: func(r *ms.Request) ms.Step {
			if r.Index == rounds {
				return ms.Say("Done.")
			}
			return readStep(fmt.Sprint("f", r.Index))
		}})
		w.flags["maxTurns"] = "1000"
		for i := range rounds {
			w.write(fmt.Sprint("f", i), strings.Repeat(fmt.Sprintf("line of file number %011d\n", i), 32))
		}
		w.run("Read everything").wantAnswer("Done.")
		requests := w.server.Requests()
		percentile := func(p, from, to int) float64 {
			var took []time.Duration
			for i := from; i < to; i++ {
				took = append(took, requests[i+1].Arrived.Sub(requests[i].Answered))
			}
			slices.Sort(took)
			return float64(took[len(took)*p/100].Microseconds())
		}
		b.ReportMetric(percentile(50, 0, rounds), "µs/round")
		b.ReportMetric(percentile(50, 30, 70), "µs/round50")
		b.ReportMetric(percentile(50, 480, 520), "µs/round500")
		// On a busy machine, only the quickest rounds show whether the cost grows.
		b.ReportMetric(percentile(10, 480, 520)/percentile(10, 30, 70), "growth")
	}
}
