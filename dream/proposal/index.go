package proposal

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
)

// IndexFile is the index's name in Folder.
const IndexFile = "PROPOSAL-INDEX.md"

const indexHead = "# Proposals\n\nWrite here as you like: oa only adds rows, and changes the state at the start of a row.\n" +
	"To settle a proposal, change `open` to `accepted` or `rejected`, or use `/dream reject`.\n\n"

// A row is a line of the index: - `open` P3 [Title](P3-title.md), and whatever follows.
type row struct {
	state       State
	number      int
	title, file string
}

func (p Proposal) row() string {
	title := strings.NewReplacer("[", "(", "]", ")").Replace(Plain(p.Title))
	line := fmt.Sprintf("- `%s` %s [%s](%s), %s", p.State, p.Name(), title, p.File, p.Created.Format("2006-01-02"))
	if len(p.Evidence) > 0 {
		line += ", " + Code(p.Evidence[0].String())
	}
	return line + "\n"
}

func parseRow(line string) (r row, ok bool) {
	bullet, rest, _ := strings.Cut(line, "`")
	state, rest, _ := strings.Cut(rest, "`")
	name, rest, _ := strings.Cut(rest, "[")
	r.title, rest, _ = strings.Cut(rest, "](")
	r.file, _, ok = strings.Cut(rest, ")")
	r.state = State(strings.ToLower(state))
	_, err := fmt.Sscanf(strings.TrimSpace(name), "P%d", &r.number)
	return r, ok && err == nil && strings.Trim(bullet, "-*+ \t") == ""
}

// sync needs mu.
func (b *Book) sync(dir *os.Root, project string) error {
	all, err := b.List(project)
	if err != nil {
		return err
	}
	old, err := ReadRegular(dir, IndexFile, maxFile)
	if errors.Is(err, errUnfit) {
		err = dir.Rename(IndexFile, IndexFile+".unreadable-"+rand.Text()[:6])
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	lines := slices.Collect(strings.Lines(old))
	if strings.TrimSpace(old) == "" {
		lines = []string{indexHead}
	}
	rows := map[string]int{}
	for i, line := range slices.Backward(lines) {
		if r, ok := parseRow(line); ok {
			rows[r.file] = i
		}
	}
	var added []string
	for _, p := range slices.Backward(all) {
		at, listed := rows[p.File]
		var r row
		if listed {
			r, _ = parseRow(lines[at])
		}
		if p, err = b.reconcile(dir, p, r.state); err != nil {
			return err
		}
		switch {
		case !listed:
			added = append(added, p.row())
		case r.state != p.State && p.State != Open:
			parts := strings.SplitN(lines[at], "`", 3)
			lines[at] = parts[0] + "`" + string(p.State) + "`" + parts[2]
		}
	}
	text := strings.Join(lines, "")
	if len(added) > 0 && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	if text += strings.Join(added, ""); text == old {
		return nil
	}
	return write(dir, IndexFile, text)
}

// reconcile writes a new proposal's file, and takes in the owner's word on an open one. shown is the state in its row, if it has one.
func (b *Book) reconcile(dir *os.Root, p Proposal, shown State) (Proposal, error) {
	_, err := dir.Lstat(p.File)
	gone := errors.Is(err, fs.ErrNotExist)
	switch {
	case p.State != Open:
		return p, nil
	case !p.Written:
		if p.Written = true; gone {
			if err := write(dir, p.File, p.Markdown()); err != nil {
				return p, err
			}
		}
	case shown == Accepted, shown == "done":
		p.State = Accepted
	case shown == Rejected:
		p.State, p.Reason = Rejected, "you marked it so in the index"
	case gone && shown != "":
		p.State, p.Reason = Rejected, "you deleted its file"
	case gone:
		// With its row gone too, the whole folder may have been cleaned, which says nothing of the idea.
		return p, write(dir, p.File, p.Markdown())
	default:
		return p, nil
	}
	return p, b.save(p)
}
