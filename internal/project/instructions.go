package project

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/oa/oa/internal/config/statefile"
	"github.com/oa/oa/internal/subtree"
)

// An Instruction is the text of one instruction file.
type Instruction struct {
	Path, Text string
	// Cut is set when the end of the file did not fit.
	Cut bool
}

// InstructionNames lists the files that hold a project's instructions.
func InstructionNames() []string { return []string{"AGENTS.md", "OA.md", ".open-agents.md"} }

// IsInstructionFile goes by a path's last part, in any letter case, as two systems ignore that.
func IsInstructionFile(path string) bool {
	return slices.ContainsFunc(InstructionNames(), func(name string) bool { return strings.EqualFold(name, filepath.Base(path)) })
}

// Instructions reads the instruction files of a trusted project, parent folders
// first, down to the working folder. Together they hold at most limit bytes, and
// the nearest files are the last to be cut. Notices name what was left out.
func (p Project) Instructions(limit int) (found []Instruction, notices []string) {
	seen := map[string]bool{}
	for _, path := range p.instructionPaths() {
		text, cut, err := p.readInstruction(path, limit)
		if err != nil {
			notices = append(notices, fmt.Sprintf("%s is left out: %v", path, err))
			continue
		}
		if text == "" || seen[text] {
			continue
		}
		seen[text] = true
		found = append(found, Instruction{path, text, cut})
	}
	for i := range found {
		in := &found[i]
		if len(in.Text) > limit {
			in.Text, in.Cut = cutAtLine(in.Text, limit), true
		}
		if limit -= len(in.Text); in.Cut {
			notices = append(notices, fmt.Sprintf("only the first %d bytes of %s fit the model's context; shorten it", len(in.Text), in.Path))
		}
	}
	found = slices.DeleteFunc(found, func(in Instruction) bool { return in.Text == "" })
	slices.Reverse(found)
	return found, notices
}

// instructionPaths lists the files that exist, nearest first. Above the project it
// stops at a folder in which any user could have left one.
func (p Project) instructionPaths() (paths []string) {
	for folder := p.Dir; subtree.Within(p.Root, folder) || !p.Workspace && !isPublic(folder); folder = filepath.Dir(folder) {
		for _, name := range slices.Backward(InstructionNames()) {
			if _, err := os.Lstat(filepath.Join(folder, name)); err == nil {
				paths = append(paths, filepath.Join(folder, name))
			}
		}
		if folder == filepath.Dir(folder) {
			break
		}
	}
	return paths
}

func (p Project) readInstruction(path string, limit int) (text string, cut bool, err error) {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", false, err
	}
	// A link is for sharing one text under two names. Its target goes to the model
	// without passing the gate, so it may not be .env, .git/config or a key.
	beside := filepath.Dir(target) == filepath.Dir(path)
	if target != path && (!beside && !subtree.Within(p.Root, target) || !strings.EqualFold(filepath.Ext(target), ".md")) {
		return "", false, fmt.Errorf("it links to %s, which is not a Markdown file of the project", target)
	}
	// UTF-16 takes up to four bytes for a line end that counts as one.
	data, cut, err := statefile.Head(target, 4*max(limit, 0)+4)
	return strings.TrimSpace(strings.ToValidUTF8(string(statefile.Text(data)), "\uFFFD")), cut, err
}

func cutAtLine(text string, limit int) string {
	text = text[:max(limit, 0)]
	if end := strings.LastIndexByte(text, '\n'); end > limit/2 {
		return text[:end]
	}
	return strings.ToValidUTF8(text, "")
}
