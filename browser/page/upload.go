package page

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/input"

	"github.com/oa/oa/browser/page/outline"
)

// A chooser is a file dialog that the page asked for, and that was kept from opening.
type chooser struct {
	frame cdp.FrameID
	input cdp.BackendNodeID
}

// Upload gives files, by their absolute paths, to the target: a file input, what opens a file chooser, or a place to drop them.
// With no target it is the chooser that is open, or the page's only file input. Whether they may be read is for the caller to judge.
func (d *Driver) Upload(ctx context.Context, call Call, target string, paths []string) (Result, error) {
	return d.act(ctx, call, func(a *action) error {
		if len(paths) == 0 {
			return errors.New("give the path of a file to upload")
		}
		for _, path := range paths {
			if info, err := os.Stat(path); err != nil {
				return fmt.Errorf("cannot upload: %w", err)
			} else if !info.Mode().IsRegular() {
				return fmt.Errorf("cannot upload %s: it is not a file", path)
			}
		}
		if err := a.capture(); err != nil {
			return err
		}
		if open := read(d, func() *chooser { return a.tab.chooser }); open != nil && strings.TrimSpace(target) == "" {
			return a.answerChooser(open, paths)
		}
		return a.uploadTo(target, paths)
	})
}

func isFileInput(n *outline.Node) bool { return n.Type() == "file" }

func (a *action) findUpload(target string) (*outline.Node, error) {
	inputs := a.page.Top.Root.Where(isFileInput)
	if strings.TrimSpace(target) != "" && !outline.NamesKind(target, "file upload input field chooser picker") {
		n, err := a.find(target, isFileInput)
		if err != nil {
			return nil, err
		}
		if inside := n.Control().Where(isFileInput); len(inside) == 1 {
			return inside[0], nil
		}
		return n, nil
	}
	switch len(inputs) {
	case 0:
		if target != "" {
			return a.find(target, nil)
		}
		return nil, fail(ErrNotFound, "the page has no file input. Give as target the button that asks for a file")
	case 1:
		return inputs[0], nil
	}
	return nil, fail(ErrAmbiguous, "the page has %d file inputs. Give the reference of one:\n%s", len(inputs), a.candidates(inputs))
}

func (a *action) uploadTo(target string, paths []string) error {
	var n *outline.Node
	s, err := a.reach(func() (_ *outline.Node, err error) {
		if n, err = a.findUpload(target); err == nil && isFileInput(n) && !n.Disabled() {
			err = errNative
		}
		return n, err
	}, forClick)
	if errors.Is(err, errNative) {
		return a.setFiles(n.Doc, n.ID.Node, paths)
	}
	if err == nil {
		err = a.permit(s.Doc.Host())
	}
	if err == nil {
		err = a.click(s.point, Left)
	}
	if err == nil {
		err = a.settle()
	}
	if err != nil {
		return err
	}
	if open := read(a.Driver, func() *chooser { return a.tab.chooser }); open != nil {
		return a.answerChooser(open, paths)
	}
	if s.Control().Role == outline.Button || s.Control().Role == outline.Link {
		return fail(nil, "%s was clicked, but asked for no file. Take a snapshot, and give the file input or what opens it", a.page.Brief(s.Node))
	}
	return a.dropFiles(s.ID, paths)
}

func (a *action) answerChooser(open *chooser, paths []string) error {
	for _, d := range a.page.Documents {
		if d.Frame == open.frame && open.input != 0 {
			return a.setFiles(d, open.input, paths)
		}
	}
	a.update(func() { a.tab.chooser = nil })
	return errors.New("the page's file chooser cannot be answered. Look for a file input or a place to drop files")
}

func (a *action) setFiles(d *outline.Document, node cdp.BackendNodeID, paths []string) error {
	s := a.sessions[d.Frame]
	described, err := ask(a, s, dom.DescribeNode, dom.DescribeNodeParams{BackendNodeID: node})
	if err != nil {
		return err
	}
	if !slices.Contains(described.Node.Attributes, "multiple") && len(paths) > 1 {
		return errors.New("this input takes only one file")
	}
	if err := a.permit(d.Host()); err != nil {
		return err
	}
	a.update(func() { a.tab.chooser = nil })
	a.began, a.touched = time.Now(), d
	a.note("Chose %s.", fileNames(paths))
	_, err = ask(a, s, dom.SetFileInputFiles, dom.SetFileInputFilesParams{Files: paths, BackendNodeID: node})
	return err
}

// dropFiles drops only on a page that has said it will take them. Otherwise Chrome would open the file.
func (a *action) dropFiles(id outline.ID, paths []string) error {
	s, err := a.reach(func() (*outline.Node, error) {
		if n := a.page.Node(id); n != nil {
			return n, nil
		}
		return nil, errGone
	}, forHover)
	if err == nil {
		_, err = invoke[bool](a, s.world, "watchDrag")
	}
	const copying = 1
	event := input.DispatchDragEventParams{X: s.X, Y: s.Y, Data: &input.DragData{Items: []*input.DragDataItem{}, Files: paths, DragOperationsMask: copying}}
	send := func(kind input.DispatchDragEventType) {
		if event.Type = kind; err == nil {
			_, err = ask(a, a.tab.session, input.DispatchDragEvent, event)
		}
	}
	send(input.DispatchDragEventTypeDragEnter)
	send(input.DispatchDragEventTypeDragOver)
	if err != nil {
		return err
	}
	if welcome, _ := invoke[bool](a, s.world, "dropWelcome"); !welcome {
		send(input.DispatchDragEventTypeDragCancel)
		return fail(err, "%s neither asks for a file nor takes one that is dropped. Give the file input, or what opens it", a.page.Brief(s.Node))
	}
	a.note("Dropped %s on %s.", fileNames(paths), a.page.Brief(s.Node))
	send(input.DispatchDragEventTypeDrop)
	return err
}

func fileNames(paths []string) string {
	names := make([]string, len(paths))
	for i, path := range paths {
		names[i] = filepath.Base(path)
	}
	return strings.Join(names, ", ")
}
