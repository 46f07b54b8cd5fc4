package docx

import (
	"archive/zip"
	"bufio"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/oa/oa/internal/document"
)

// A book of 2,000 pages stays within these.
const (
	mostUnpacked = 128 << 20
	mostNodes    = 1_500_000
	deepest      = 256
)

// A node is an element, known by its local name alone: strict OOXML differs only in its namespaces. Its methods take nil.
type node struct {
	name     string
	attrs    []xml.Attr
	children []*node
	text     string
}

func (n *node) all() []*node {
	if n == nil {
		return nil
	}
	return n.children
}

// child follows a path of names.
func (n *node) child(names ...string) *node {
	if len(names) == 0 {
		return n
	}
	for _, c := range n.all() {
		if c.name == names[0] {
			return c.child(names[1:]...)
		}
	}
	return nil
}

// find returns the outermost descendants of a name.
func (n *node) find(name string) (found []*node) {
	for _, c := range n.all() {
		if c.name == name {
			found = append(found, c)
		} else {
			found = append(found, c.find(name)...)
		}
	}
	return found
}

func (n *node) attr(name string) string {
	if n != nil {
		for _, a := range n.attrs {
			if a.Name.Local == name {
				return a.Value
			}
		}
	}
	return ""
}

// value is the val attribute at the end of a path.
func (n *node) value(names ...string) string { return n.child(names...).attr("val") }

func (n *node) number(otherwise int, names ...string) int {
	if v, err := strconv.Atoi(n.value(names...)); err == nil {
		return v
	}
	return otherwise
}

// isOn reads a switch, which is on when it has no value.
func (n *node) isOn(names ...string) bool {
	v := n.value(names...)
	return n.child(names...) != nil && v != "0" && v != "false" && v != "off"
}

// An archive is the package's parts, by their names in lower case.
type archive struct {
	parts map[string]*zip.File
	// unpacked and nodes count what has been taken, against the limits.
	unpacked uint64
	nodes    int
}

func openArchive(src document.Source) (*archive, error) {
	z, err := document.OpenZip(src)
	if err != nil {
		return nil, document.BrokenOffice.Refusal()
	}
	a := &archive{parts: map[string]*zip.File{}}
	for _, f := range z.File {
		a.parts[strings.ToLower(strings.ReplaceAll(f.Name, `\`, "/"))] = f
	}
	return a, nil
}

// parse returns a part's root, or nil if there is no such part. The children of a body go to each and are not kept.
func (a *archive) parse(ctx context.Context, name string, each func(*node)) (*node, error) {
	f := a.parts[strings.ToLower(name)]
	if f == nil {
		return nil, nil
	}
	if f.Flags&1 != 0 {
		return nil, document.ErrEncrypted
	}
	// The zip reader fails on a part that is longer than it claims.
	if a.unpacked += min(f.UncompressedSize64, mostUnpacked+1); a.unpacked > mostUnpacked {
		return nil, fmt.Errorf("%w (its text unpacks to over %d MiB); split it", document.ErrTooLarge, mostUnpacked>>20)
	}
	r, err := f.Open()
	var root *node
	if err == nil {
		defer r.Close()
		root, err = a.tree(ctx, &rationed{Reader: r}, each)
	}
	if err != nil && ctx.Err() == nil && !errors.Is(err, document.ErrTooLarge) {
		err = document.Damaged("a part of it is cut short or is not XML")
	}
	return root, err
}

func decoderOf(r io.Reader) *xml.Decoder {
	d := xml.NewDecoder(bufio.NewReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop))))
	d.CharsetReader = func(label string, r io.Reader) (io.Reader, error) {
		encoding, err := htmlindex.Get(label)
		if err != nil || strings.HasPrefix(strings.ToLower(label), "utf") {
			return r, err
		}
		return encoding.NewDecoder().Reader(r), nil
	}
	return d
}

func (a *archive) tree(ctx context.Context, r *rationed, each func(*node)) (*node, error) {
	d, open, kept := decoderOf(r), []*node{{}}, a.nodes
	var text strings.Builder
	for count := 1; ; count++ {
		r.renew()
		token, err := d.RawToken()
		top := open[len(open)-1]
		switch {
		case errors.Is(err, io.EOF) && len(open) == 1 && len(top.children) > 0:
			return top.children[0], nil
		case err != nil:
			return nil, err
		case count%4096 == 0 && ctx.Err() != nil:
			return nil, context.Cause(ctx)
		}
		switch token := token.(type) {
		case xml.StartElement:
			if a.nodes += 1 + len(token.Attr)/2; a.nodes > mostNodes || len(open) > deepest {
				return nil, fmt.Errorf("%w (it has too many elements in one piece); split it", document.ErrTooLarge)
			}
			open = append(open, &node{name: token.Name.Local, attrs: token.Attr})
			text.Reset()
		case xml.CharData:
			if top.name == "t" || top.name == "delText" || top.name == "instrText" {
				text.Write(token)
			}
		case xml.EndElement:
			if len(open) == 1 || token.Name.Local != top.name {
				return nil, io.ErrUnexpectedEOF
			}
			top.text, open = text.String(), open[:len(open)-1]
			text.Reset()
			if parent := open[len(open)-1]; each != nil && parent.name == "body" {
				each(top)
				a.nodes = kept
			} else {
				parent.children = append(parent.children, top)
			}
		}
	}
}

// A relation leads from one part to another, or to a URL.
type relation struct{ id, kind, target string }

func (a *archive) relations(ctx context.Context, part string) ([]relation, error) {
	dir, name := path.Split(part)
	root, err := a.parse(ctx, dir+"_rels/"+name+".rels", nil)
	var all []relation
	for _, n := range root.all() {
		r := relation{n.attr("Id"), path.Base(n.attr("Type")), n.attr("Target")}
		if target, absolute := strings.CutPrefix(r.target, "/"); absolute && n.attr("TargetMode") != "External" {
			r.target = target
		} else if n.attr("TargetMode") != "External" {
			r.target = path.Join(dir, r.target)
		}
		all = append(all, r)
	}
	return all, err
}

func targetOf(relations []relation, kind string) string {
	for _, r := range relations {
		if r.kind == kind {
			return r.target
		}
	}
	return ""
}
