package swarm

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/oa/oa/dream/research/logbook"
	"github.com/oa/oa/internal/project"
)

const (
	memoryFolder = "memory"
	memoryFile   = "autoresearch.json"
	// MemoryPath leads to the memory from a project's root.
	MemoryPath    = project.DirName + "/" + memoryFolder + "/" + memoryFile
	damagedPrefix = "autoresearch.damaged-"
)

// A store is a project's memory file. It follows no link out of the project.
type store struct {
	mu      *sync.Mutex
	project string
}

func (s store) folder() logbook.Folder {
	// A git worktree of the owner's shares the main checkout's state.
	state := filepath.Dir(project.StatePath(s.project, memoryFolder))
	return logbook.Folder{Project: filepath.Dir(state), Sub: project.DirName + "/" + memoryFolder}
}

// update reads the file, changes it and replaces it at once. Members that it does not know stay.
// A file that cannot be understood is first copied aside, and the memory starts anew.
func (s store) update(change func(*Memory)) (Memory, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, err := project.StateDir(s.project, memoryFolder); err != nil {
		return Memory{}, err
	}
	f := s.folder()
	text, err := f.Text(memoryFile)
	if err != nil {
		return Memory{}, fmt.Errorf("read %s: %w", MemoryPath, err)
	}
	m, members, err := decode(text)
	if err != nil {
		raw, err := f.ReadFile(memoryFile)
		if err == nil {
			err = f.WriteFile(fmt.Sprintf("%s%.4x.json", damagedPrefix, sha256.Sum256(raw)), raw, 0o600)
		}
		if err != nil {
			return Memory{}, fmt.Errorf("%s is damaged, and cannot be set aside: %w; mend it or delete it", MemoryPath, err)
		}
	}
	change(&m)
	m.trim()
	data, err := encode(m, members)
	if err != nil || string(data) == text {
		return m, err
	}
	return m, f.WriteFile(memoryFile, data, 0o600)
}

func decode(text string) (m Memory, members map[string]json.RawMessage, err error) {
	if strings.TrimSpace(text) == "" {
		return m, nil, nil
	}
	if err := json.Unmarshal([]byte(text), &m); err != nil {
		return Memory{}, nil, err
	}
	err = json.Unmarshal([]byte(text), &members)
	return m, members, err
}

func encode(m Memory, old map[string]json.RawMessage) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	members := map[string]json.RawMessage{}
	maps.Copy(members, old)
	if err := encoder.Encode(m); err != nil {
		return nil, err
	}
	if err := json.Unmarshal(out.Bytes(), &members); err != nil {
		return nil, err
	}
	out.Reset()
	err := encoder.Encode(members)
	return out.Bytes(), err
}

// damage says a line for each file that has been set aside, until the owner deletes it.
func (s store) damage() (lines []string) {
	f := s.folder()
	names := f.Names(".")
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, damagedPrefix) }) {
		text, _ := f.Text(name)
		if _, _, err := decode(text); err != nil {
			lines = append(lines, fmt.Sprintf("%s was damaged (%v), and was built anew from the log. It is kept as %s: take what you need, and delete that.",
				MemoryPath, err, f.Path(name)))
		}
	}
	return lines
}
