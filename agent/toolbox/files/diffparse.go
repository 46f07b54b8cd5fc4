package files

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/oa/oa/agent/toolbox/textfile"
)

// A filePatch is a patch's part for one file. A name is devNull where there is no file.
type filePatch struct {
	from, to string
	// mode is the permission that the patch gives the file, or 0.
	mode  fs.FileMode
	hunks []hunk
	// open is set after "diff --git", whose own --- and +++ lines may follow.
	open bool
}

// A diffParser takes a hunk's extent from its lines and not from its counts,
// which models get wrong. Libraries for the format insist on the counts.
type diffParser struct {
	files []*filePatch
	// path is the file for hunks with no header.
	path   string
	inHunk bool
	// blanks counts empty lines, which are context only if the hunk goes on.
	blanks int
}

func parseDiff(text, path string) ([]*filePatch, error) {
	p := diffParser{path: path}
	lines := splitLines(textfile.ToLF(strings.TrimPrefix(text, "\ufeff")))
	for i := 0; i < len(lines); i++ {
		var err error
		switch rest := lines[i:]; {
		case p.isHeader(rest):
			p.header(rest[0][4:], rest[1][4:])
			i++
		case strings.HasPrefix(rest[0], "@@"):
			err = p.startHunk(rest[0])
		case p.inHunk && p.hunkLine(rest[0]):
		default:
			err = p.other(rest[0])
		}
		if err != nil {
			return nil, fmt.Errorf("line %d of the patch: %w", i+1, err)
		}
	}
	if len(p.files) == 0 {
		return nil, errors.New("this is not a unified diff; write it as:\n--- a/FILE\n+++ b/FILE\n@@\n kept line\n-old line\n+new line")
	}
	return p.files, nil
}

// isHeader tells a header from a hunk that removes "-- x" and adds "++ y".
func (p *diffParser) isHeader(lines []string) bool {
	if len(lines) < 2 || !strings.HasPrefix(lines[0], "--- ") || !strings.HasPrefix(lines[1], "+++ ") {
		return false
	}
	return !p.inHunk || strings.HasPrefix(lines[0], "--- a/") || fileName(lines[0][4:]) == devNull ||
		fileName(lines[1][4:]) == devNull || len(lines) > 2 && strings.HasPrefix(lines[2], "@@")
}

func (p *diffParser) last() *filePatch { return p.files[len(p.files)-1] }

func (p *diffParser) startFile(from, to string) {
	p.files, p.inHunk = append(p.files, &filePatch{from: from, to: to}), false
}

func (p *diffParser) header(from, to string) {
	from, to = withoutSides(fileName(from), fileName(to))
	// Other names on the two sides mean a rename only to git; diff names the backup first.
	if len(p.files) > 0 && p.last().open && (p.last().from == from || p.last().to == to) {
		if f := p.last(); from == devNull || to == devNull {
			f.from, f.to = from, to
		}
		p.last().open = false
		return
	}
	if from != devNull && to != devNull {
		from = to
	}
	p.startFile(from, to)
}

func fileName(field string) string {
	field, _, _ = strings.Cut(field, "\t")
	field = strings.TrimSpace(field)
	if name, err := strconv.Unquote(field); err == nil {
		return name
	}
	return field
}

func withoutSides(from, to string) (string, string) {
	a, hasA := strings.CutPrefix(from, "a/")
	b, hasB := strings.CutPrefix(to, "b/")
	if (hasA || from == devNull || from == b) && (hasB || to == devNull) {
		return a, b
	}
	return from, to
}

func (p *diffParser) startHunk(line string) error {
	if len(p.files) == 0 {
		if p.path == "" {
			return errors.New("the hunk names no file; put the lines --- a/FILE and +++ b/FILE before it")
		}
		p.startFile(p.path, p.path)
	}
	h := hunk{start: -1}
	_, _ = fmt.Sscanf(line, "@@ -%d", &h.start) // The numbers are optional.
	f := p.last()
	f.hunks, f.open, p.inHunk, p.blanks = append(f.hunks, h), false, true, 0
	return nil
}

// hunkLine adds a line to the hunk, and reports whether it belongs to one.
func (p *diffParser) hunkLine(line string) bool {
	f := p.last()
	h := &f.hunks[len(f.hunks)-1]
	switch {
	case line == "":
		p.blanks++
	case line[0] == '\\' && len(h.lines) > 0:
		kind := h.lines[len(h.lines)-1].kind
		h.oldUnended, h.newUnended = h.oldUnended || kind != added, h.newUnended || kind != removed
	case line[0] == kept || line[0] == added || line[0] == removed:
		blank := hunkLine{kind: kept}
		if f.from == devNull {
			blank.kind = added
		}
		for ; p.blanks > 0; p.blanks-- {
			h.lines = append(h.lines, blank)
		}
		h.lines = append(h.lines, hunkLine{line[0], line[1:]})
	default:
		return false
	}
	return true
}

// other reads a line outside a hunk: git's extended headers, or prose.
func (p *diffParser) other(line string) error {
	wasInHunk := p.inHunk
	p.inHunk = false
	switch {
	case strings.HasPrefix(line, "diff --git "):
		names := line[len("diff --git "):]
		split := max(strings.LastIndex(names, " b/"), strings.LastIndex(names, ` "b/`))
		if split < 0 {
			split = max(strings.LastIndex(names, " "), 0)
		}
		_, name := withoutSides(fileName(names[:split]), fileName(names[split:]))
		p.startFile(name, name)
		p.last().open = true
	case strings.HasPrefix(line, "GIT binary patch"), strings.HasPrefix(line, "Binary files "):
		return errors.New("binary files cannot be patched")
	case len(p.files) > 0 && p.last().open:
		return p.last().extendedHeader(line)
	case wasInHunk && p.last().from == devNull && p.blanks == 0 && !isSeparator(line):
		return errors.New("each line of a new file must start with +")
	case len(p.files) > 0 && (strings.HasPrefix(line, "+") || strings.HasPrefix(line, "-")):
		return errors.New("a changed line stands outside a hunk; start each hunk with a line @@, and each kept line with a space")
	}
	return nil
}

// isSeparator recognises the lines that tools and models put after a file's last hunk.
func isSeparator(line string) bool {
	return slices.ContainsFunc([]string{"```", "diff ", "Index: ", "Only in ", "*** "}, func(start string) bool { return strings.HasPrefix(line, start) })
}

func (f *filePatch) extendedHeader(line string) error {
	if name, ok := strings.CutPrefix(line, "rename from "); ok {
		f.from = fileName(name)
	}
	for _, key := range []string{"new file mode ", "new mode "} {
		switch mode, ok := strings.CutPrefix(line, key); {
		case !ok:
		case mode == "100755":
			f.mode = 0o755
		case mode == "100644":
			f.mode = 0o644
		default:
			return fmt.Errorf("mode %s is not that of a regular file; use shell", mode)
		}
	}
	switch {
	case strings.HasPrefix(line, "new file mode "):
		f.from = devNull
	case strings.HasPrefix(line, "deleted file mode "):
		f.to = devNull
	case strings.HasPrefix(line, "copy from "):
		return errors.New("a copy cannot be patched; use shell")
	}
	return nil
}
