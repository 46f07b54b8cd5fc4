// Package amount words a number of things.
package amount

import "fmt"

// Of returns "1 job" or "1000 jobs". Unlike english.Plural it leaves the digits ungrouped, and only ever adds an s.
func Of[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
