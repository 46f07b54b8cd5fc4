package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/oa/oa/internal/testkit/modelserver"
)

// scriptedTask names no file, so that nothing is added to the request for it.
const scriptedTask = "Have a look around this project."

// A callKind is what a scripted round does.
type callKind string

const (
	readFile     callKind = "file_read of 1 KB"
	editFile     callKind = "file_edit"
	quietCommand callKind = "shell, changing nothing"
	writeCommand callKind = "shell, changing a file"
	// readFirst is the read that agents want before an edit.
	readFirst callKind = "file_read before an edit"
	// endTurn answers with no call.
	endTurn callKind = "the end of a turn"
)

// A call is one scripted round, on one file of the large project.
type call struct {
	kind callKind
	file int
}

// plan returns so many reads, then so many edits and commands of each kind, each on a file of its own.
func plan(reads, others int) (calls []call) {
	for _, kind := range slices.Concat(slices.Repeat([]callKind{readFile}, reads), slices.Repeat([]callKind{editFile}, others),
		slices.Repeat([]callKind{quietCommand}, others), slices.Repeat([]callKind{writeCommand}, others)) {
		// A stride that shares no factor with the count visits every folder, and no file twice.
		file := len(calls) * 37 % largeFiles
		if kind == editFile {
			calls = append(calls, call{readFirst, file})
		}
		calls = append(calls, call{kind, file})
	}
	return calls
}

// A dialect is one agent's names for its tools and their arguments.
type dialect struct{ read, edit, shell, path, before, after string }

func oaDialect() dialect {
	return dialect{"file_read", "file_edit", "shell", "path", "old_string", "new_string"}
}

func (c call) changedMark() string { return fmt.Sprintf("changed-%05d", c.file) }

func (c call) step(d dialect) modelserver.Step {
	name, args := d.read, map[string]string{d.path: fileName(c.file)}
	switch c.kind {
	case endTurn:
		return modelserver.Say("That is all.")
	case editFile:
		name, args[d.before], args[d.after] = d.edit, fileMark(c.file), c.changedMark()
	case quietCommand:
		name, args = d.shell, map[string]string{"command": "echo " + fileMark(c.file)}
	case writeCommand:
		name, args = d.shell, map[string]string{"command": "echo " + c.changedMark() + " >> " + fileName(c.file)}
	}
	text, _ := json.Marshal(args) // Strings always encode.
	return modelserver.Call(name, string(text))
}

// worked keeps a quick refusal from being timed as a quick call.
func (c call) worked(dir, result string) bool {
	switch c.kind {
	case endTurn:
		return true
	case editFile, writeCommand:
		text, _ := os.ReadFile(filepath.Join(dir, fileName(c.file)))
		return strings.Contains(string(text), c.changedMark())
	}
	return strings.Contains(result, fileMark(c.file))
}

// A scripted is a server that makes calls in order and then ends the turn.
type scripted struct {
	*modelserver.Server
	calls []call
	// sizes are those of the bodies that the calls answered.
	sizes []atomic.Int64
}

// scriptedWindow holds the longest script, so that nothing is compacted.
const scriptedWindow = 1_000_000

func startScripted(d dialect, calls []call) (s *scripted, err error) {
	s = &scripted{calls: calls, sizes: make([]atomic.Int64, len(calls)+1)}
	var taken atomic.Int64
	s.Server, err = modelserver.Start(modelserver.Config{
		API: modelserver.OpenAI, Window: scriptedWindow, Parameters: 70e9, DropBodies: true,
		Script: func(r *modelserver.Request) modelserver.Step {
			if isAside(*r) {
				return modelserver.Say("A look around")
			}
			next := min(int(taken.Add(1))-1, len(calls))
			s.sizes[next].Store(int64(len(r.Body)))
			if next == len(calls) {
				return call{kind: endTurn}.step(d)
			}
			return calls[next].step(d)
		},
	})
	return s, err
}

// isAside reports whether a request is no part of the conversation, such as one for its title.
func isAside(r modelserver.Request) bool { return len(r.Tools) == 0 }

// conversation returns the requests of a finished run, if every call had its effect in dir.
func (s *scripted) conversation(dir string) ([]modelserver.Request, error) {
	requests := slices.DeleteFunc(s.Requests(), isAside)
	if len(requests) != len(s.calls)+1 {
		return nil, fmt.Errorf("the agent made %d requests, and the script has %d", len(requests), len(s.calls)+1)
	}
	for i, c := range s.calls {
		if result := requests[i+1].Last().Text; !c.worked(dir, result) {
			return nil, fmt.Errorf("round %d (%s) had no effect: %.300s", i+1, c.kind, result)
		}
	}
	return requests, nil
}

// roundTimes returns the time of each round, by kind and in order.
func (s *scripted) roundTimes(dir string) (map[callKind][]time.Duration, error) {
	requests, err := s.conversation(dir)
	if err != nil {
		return nil, err
	}
	times := map[callKind][]time.Duration{}
	for i, gap := range gaps(requests) {
		times[s.calls[i].kind] = append(times[s.calls[i].kind], gap)
	}
	return times, nil
}

// gaps returns the time from each answer to the whole of the next request.
func gaps(requests []modelserver.Request) (times []time.Duration) {
	for i, next := range requests[1:] {
		times = append(times, next.Received.Sub(requests[i].Answered))
	}
	return times
}
