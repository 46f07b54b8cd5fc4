package table

import (
	"archive/zip"
	"bufio"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/dustin/go-humanize"
)

const (
	maxWorkbookBytes = 512 << 20
	// Real sheets pack about tenfold. A part that is both large and packed maxPacking-fold is a zip bomb.
	maxPacking    = 200
	harmlessBytes = 32 << 20
)

// An archive is the zip file of a workbook. Excelize would read it too, but holds much of a sheet in memory,
// and costs every start of oa more than 2 ms and 1 MB.
type archive struct {
	ctx context.Context
	// parts are by lower-case name, as Office ignores case.
	parts map[string]*zip.File
}

// A damageError is a fault in the zip file or its XML.
type damageError struct{ cause error }

func (e damageError) Error() string {
	return fmt.Sprintf("the workbook is damaged or cut short (%s); get a new copy, or let a spreadsheet repair it", clip(e.cause.Error(), 100))
}

func damaged(err error) error {
	if err == nil || errors.Is(err, errLongRow) {
		return err
	}
	return damageError{err}
}

func openArchive(ctx context.Context, file *io.SectionReader) (*archive, error) {
	if file.Size() > maxWorkbookBytes {
		return nil, fmt.Errorf("it is too large: a workbook may have %s; save the sheet as CSV", humanize.IBytes(maxWorkbookBytes))
	}
	zipped, err := zip.NewReader(file, file.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, damaged(err)
	}
	a := &archive{ctx, map[string]*zip.File{}}
	for _, f := range zipped.File {
		const encryptedFlag = 1
		if f.Flags&encryptedFlag != 0 {
			return nil, errEncrypted
		}
		a.parts[partKey(strings.ReplaceAll(f.Name, `\`, "/"))] = f
	}
	return a, nil
}

func partKey(name string) string { return strings.ToLower(strings.TrimPrefix(name, "/")) }

func (a *archive) has(name string) bool { return a.parts[partKey(name)] != nil }

// A part is the XML of one file in an archive.
type part struct {
	*xml.Decoder
	io.Closer
	in *rationed
}

// open trusts the size that the archive declares, since package zip fails where a part exceeds it.
func (a *archive) open(name string) (*part, error) {
	f := a.parts[partKey(name)]
	if f == nil {
		return nil, damaged(fmt.Errorf("%s is missing", name))
	}
	if size := f.UncompressedSize64; size > maxFileBytes || size > harmlessBytes && size/maxPacking > f.CompressedSize64 {
		return nil, fmt.Errorf("it is too large: %s in it would unpack to %s; if it is a real workbook, save the sheet as CSV",
			humanize.IBytes(f.CompressedSize64), humanize.IBytes(size))
	}
	content, err := f.Open()
	if err != nil {
		return nil, damaged(err)
	}
	in := &rationed{Reader: cancellable{a.ctx, content}}
	return &part{xml.NewDecoder(bufio.NewReaderSize(in, 64<<10)), content, in}, nil
}

// each calls visit with the elements of a part, and the name of the one that each lies in.
func (a *archive) each(name string, visit func(parent string, e xml.StartElement)) error {
	const mostElements = 2_000_000
	p, err := a.open(name)
	if err != nil {
		return err
	}
	defer p.Close()
	parents := []string{""}
	for range mostElements {
		token, err := p.Token()
		switch e := token.(type) {
		case xml.StartElement:
			visit(parents[len(parents)-1], e)
			parents = append(parents, e.Name.Local)
		case xml.EndElement:
			parents = parents[:len(parents)-1]
			p.in.renew()
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return damaged(err)
		}
	}
	return fmt.Errorf("it is too large: %s has millions of entries; save the sheet as CSV", name)
}

func attribute(e xml.StartElement, name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

func isTrue(value string) bool { return value == "1" || value == "true" }

// A relation leads from one part to another. Its kind is the end of its type, which Strict files share with the usual ones.
type relation struct{ id, kind, target string }

func (a *archive) relations(from string) (found []relation, err error) {
	dir, base := path.Split(from)
	err = a.each(dir+"_rels/"+base+".rels", func(_ string, e xml.StartElement) {
		if target := attribute(e, "Target"); target != "" {
			if !path.IsAbs(target) {
				target = path.Join(dir, target)
			}
			found = append(found, relation{attribute(e, "Id"), path.Base(attribute(e, "Type")), target})
		}
	})
	return found, err
}
