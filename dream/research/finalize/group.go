package finalize

import (
	"path"
	"slices"
	"strings"

	"github.com/oa/oa/dream/research/logbook"
)

// IsExperimentFile reports whether a path is, or lies in, one of the files that describe, measure or record an experiment.
func IsExperimentFile(file string) bool {
	return logbook.IsOwn(file) || slices.Contains(strings.Split(file, "/"), logbook.HarnessFolder)
}

func isWork(file string) bool { return !IsExperimentFile(file) }

// overlapping takes the files of each run, and returns the smallest groups of runs of which no two share a file.
// Groups and their members are in order. A run with no file is in none.
//
// A file also overlaps with all in a folder of its name, and with its name in another letter case, since a checkout cannot always hold both.
func overlapping(runs [][]string) (groups [][]int) {
	leaders := make([]int, len(runs))
	leader := func(run int) int {
		for leaders[run] != run {
			leaders[run] = leaders[leaders[run]]
			run = leaders[run]
		}
		return run
	}
	first := map[string]int{}
	for run, files := range runs {
		leaders[run] = run
		for _, file := range files {
			if _, seen := first[strings.ToLower(file)]; !seen {
				first[strings.ToLower(file)] = run
			}
		}
	}
	for run, files := range runs {
		for _, file := range files {
			for name := strings.ToLower(file); name != "."; name = path.Dir(name) {
				if other, seen := first[name]; seen {
					a, b := leader(run), leader(other)
					leaders[max(a, b)] = min(a, b)
				}
			}
		}
	}
	place := map[int]int{}
	for run, files := range runs {
		if len(files) == 0 {
			continue
		}
		if leader(run) == run {
			place[run], groups = len(groups), append(groups, nil)
		}
		i := place[leader(run)]
		groups[i] = append(groups[i], run)
	}
	return groups
}
