package media

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/agent/toolbox/place"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/project"
	"github.com/oa/oa/telegram/botapi"
	"github.com/oa/oa/telegram/desk"
	"github.com/oa/oa/telegram/outbox"
)

const (
	mostChoices = 60
	// unchanged sends a picture as a document, which Telegram does not compress.
	unchanged = "--file"
	// anyway sends a file that has secrets.
	anyway = "--anyway"
)

// An errand is a command's call of send_file, which reaches the tool in its context. The call passes the gate like
// any other and learns the folders from it, but leaves the posting to the command's caller.
type errand struct {
	// file and path are set if the name was a file's path.
	file *outbox.File
	path string
	// entries are otherwise those of a folder, if listed is set, or what the name may mean.
	entries []entry
	listed  bool
	// above is the command that leads up from a listed folder, if there is a way up.
	above string
}

type errandKey struct{}

func (e *errand) run(ctx context.Context, env *tool.Env, name, path string) (err error) {
	if !place.Visible(env, path) {
		return fmt.Errorf("%s is outside the project and the folders of the setting %s", name, project.SharedFolders.Name())
	}
	switch info, absent := os.Stat(path); {
	case absent != nil:
		if e.entries = search(ctx, env, name); len(e.entries) == 0 {
			return fmt.Errorf("nothing in the project or the shared folders is called %s; /get alone lists them", name)
		}
	case info.IsDir():
		e.listed = true
		if e.entries, err = list(env, path); name == "." {
			e.entries = append(sharedFolders(env), e.entries...)
		} else {
			e.above = wayUp(env, path)
		}
	default:
		e.path = path
		e.file, err = load(env, path)
	}
	return err
}

// wayUp leads to the folder above, or to the first list where that is the project or out of sight.
func wayUp(env *tool.Env, folder string) string {
	if above, ok := entryAt(env, filepath.Dir(folder)); ok && above.path != env.Project && above.path != folder {
		return choiceOf(above, true, false).Command
	}
	return "/get"
}

// sharedFolders leaves out the chat's own, whose files came from there.
func sharedFolders(env *tool.Env) (folders []entry) {
	for _, folder := range env.Shared {
		ours := slices.ContainsFunc(env.Hidden, func(hidden string) bool { return tool.Within(hidden, folder) })
		if found, ok := entryAt(env, folder); ok && !ours {
			folders = append(folders, found)
		}
	}
	return folders
}

func (m *Media) fetchFor(ctx context.Context, p desk.Party, name string) (*errand, error) {
	e := new(errand)
	args, _ := json.Marshal(fileArgs{Path: name})
	_, err := m.desk.Act(context.WithValue(ctx, errandKey{}, e), p, SendFile, string(args))
	return e, err
}

// cutOption also takes the long dash into which a phone turns two hyphens.
func cutOption(args, option string) (rest string, given bool) {
	for _, spelling := range []string{option, "—" + option[2:], "–" + option[2:]} {
		if rest, given = strings.CutPrefix(args+" ", spelling+" "); !given {
			rest, given = strings.CutSuffix(args, " "+spelling)
		}
		if given {
			return strings.TrimSpace(rest), true
		}
	}
	return args, false
}

func (m *Media) get(ctx context.Context, p desk.Party, to botapi.Place, args string) (Reply, error) {
	args, confirmed := cutOption(args, anyway)
	name, asDocument := cutOption(args, unchanged)
	name = cmp.Or(unquoted(name), ".")
	e, err := m.fetchFor(ctx, p, name)
	if err == nil && !e.listed && len(e.entries) == 1 {
		name = e.entries[0].shown
		e, err = m.fetchFor(ctx, p, e.entries[0].path)
	}
	switch {
	case err != nil:
		return Reply{}, err
	case e.file != nil && confirmed:
		return fileReply(to, e.file, asDocument), nil
	case e.file != nil:
		secret, err := m.secretIn(e.file)
		if secret == "" {
			return fileReply(to, e.file, asDocument), err
		}
		send := choiceOf(entry{path: e.path}, true, asDocument).Command + " " + anyway
		return Reply{
			Title:   fmt.Sprintf("%s %s, and Telegram keeps what is sent on its servers", e.file.Name, secret),
			Choices: []feature.Choice{{Label: "Send it anyway", Command: send}, {Label: "Cancel"}},
		}, nil
	case len(e.entries) == 0:
		return Reply{}, fmt.Errorf("the folder %s has nothing to send", name)
	}
	reply := Reply{Title: fmt.Sprintf("%d names fit %s", len(e.entries), name)}
	if name == "." {
		reply.Title = "The project and the shared folders"
	} else if e.listed {
		reply.Title = "In " + name
	}
	if len(e.entries) > mostChoices {
		reply.Title += fmt.Sprintf(" (the first %d of %d; /get takes a part of a name too)", mostChoices, len(e.entries))
	}
	if e.above != "" {
		if asDocument {
			e.above += " " + unchanged
		}
		reply.Choices = []feature.Choice{{Label: "↑ Up", Command: e.above}}
	}
	for _, found := range e.entries[:min(len(e.entries), mostChoices)] {
		reply.Choices = append(reply.Choices, choiceOf(found, e.listed, asDocument))
	}
	return reply, nil
}

func unquoted(name string) string {
	for _, marks := range [][2]string{{`"`, `"`}, {"'", "'"}, {"“", "”"}, {"„", "“"}, {"«", "»"}} {
		if inner, ok := strings.CutPrefix(name, marks[0]); ok && strings.HasSuffix(inner, marks[1]) {
			return strings.TrimSuffix(inner, marks[1])
		}
	}
	return name
}

// choiceOf has the whole path, so that a button means the same file after /project.
func choiceOf(found entry, listed, asDocument bool) feature.Choice {
	choice := feature.Choice{Label: found.shown, Detail: humanize.Bytes(uint64(found.size)), Command: `/get "` + found.path + `"`}
	if listed {
		choice.Label = filepath.Base(found.path)
	} else if filepath.IsAbs(found.shown) {
		choice.Label = filepath.Join(filepath.Base(filepath.Dir(found.path)), filepath.Base(found.path))
	}
	if found.folder {
		choice.Label, choice.Detail = choice.Label+"/", ""
	}
	if asDocument {
		choice.Command += " " + unchanged
	}
	return choice
}

func fileReply(to botapi.Place, file *outbox.File, asDocument bool) Reply {
	if asDocument {
		file.Kind = botapi.Document
	}
	return Reply{Letters: []outbox.Letter{{To: to, File: file}}}
}

func (m *Media) screenshot(ctx context.Context, p desk.Party, to botapi.Place, args string) (Reply, error) {
	window, asDocument := cutOption(args, unchanged)
	request, _ := json.Marshal(struct {
		Window string `json:"window,omitempty"`
	}{unquoted(window)})
	result, err := m.desk.Act(ctx, p, "screenshot", string(request))
	if err != nil {
		return Reply{}, err
	}
	// The tool's result is a type of the desktop's, which is known here by its JSON.
	var taken struct {
		Path string `json:"path"`
	}
	if data, err := json.Marshal(result.Data); err != nil || json.Unmarshal(data, &taken) != nil || taken.Path == "" {
		return Reply{}, errors.New(cmp.Or(result.Output, "no picture was taken"))
	}
	// It is read as it lies, since a worktree keeps its screenshots in the main checkout, outside the project.
	data, err := os.ReadFile(taken.Path)
	if err != nil {
		return Reply{}, err
	}
	return fileReply(to, &outbox.File{Kind: botapi.Photo, Name: filepath.Base(taken.Path), Data: data}, asDocument || !fitsAsPhoto(data)), nil
}
