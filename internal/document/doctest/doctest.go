// Package doctest writes the PDF and DOCX files that tests read.
package doctest

import (
	"archive/zip"
	"bytes"
	"compress/zlib"
	"crypto/md5" //nolint:gosec // The format prescribes it.
	"crypto/rc4" //nolint:gosec // The format prescribes it.
	"fmt"
	"image"
	"maps"
	"slices"
	"strings"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

// A Page is one of 612 by 792 points.
type Page struct {
	// Content is its stream. Font /F1 is Helvetica, and /F2 shows the same letters but maps them to others,
	// # to a private character and $ to an old-style 7.
	Content string
	// Extra holds further entries of its dictionary.
	Extra string
	// Filled, unless empty, is the value of a form's field at 200, 150 from the top left.
	Filled string
	// Scan, unless nil, is drawn by the operator "/Scan Do" in the unit square.
	Scan *image.Gray
}

// Lines returns the operators that write lines in 10 points, 12 apart, from a place measured from the top left.
func Lines(x, y float64, lines ...string) string {
	var ops strings.Builder
	for i, line := range lines {
		line = strings.NewReplacer(`(`, `\(`, `)`, `\)`).Replace(line)
		fmt.Fprintf(&ops, "BT /F1 10 Tf %g %g Td (%s) Tj ET\n", x, 792-y-12*float64(i), line)
	}
	return ops.String()
}

// Scanned returns a page that shows lines only as a picture. matrix, such as "0 1 -1 0 0 0 cm", turns it about the page's middle.
func Scanned(matrix string, lines ...string) Page {
	img := image.NewGray(image.Rect(0, 0, 1200, 60*len(lines)+60))
	copy(img.Pix, bytes.Repeat([]byte{245}, len(img.Pix)))
	typeface, _ := opentype.Parse(goregular.TTF)
	face, _ := opentype.NewFace(typeface, &opentype.FaceOptions{Size: 11, DPI: 200})
	for i, line := range lines {
		// A tab leads to the next column.
		for j, cell := range strings.Split(line, "\t") {
			(&font.Drawer{Dst: img, Src: image.Black, Face: face, Dot: fixed.P(40+300*j, 60+45*i)}).DrawString(cell)
		}
	}
	w, h := float64(img.Rect.Dx())*0.36, float64(img.Rect.Dy())*0.36
	return Page{Content: fmt.Sprintf("q 1 0 0 1 306 396 cm %s %g 0 0 %g %g %g cm /Scan Do Q\n", matrix, w, h, -w/2, -h/2), Scan: img}
}

// PDF returns a file of pages.
func PDF(pages ...Page) []byte { return write(pages, nil, "") }

// Encrypted returns a PDF with an owner's password that allows nothing. It opens with the user's password, which may be "".
func Encrypted(userPassword string, pages ...Page) []byte {
	const padding = "\x28\xbf\x4e\x5e\x4e\x75\x8a\x41\x64\x00\x4e\x56\xff\xfa\x01\x08\x2e\x2e\x00\xb6\xd0\x68\x3e\x80\x2f\x0c\xa9\xfe\x64\x53\x69\x7a"
	user, ownerKey := (userPassword + padding)[:32], md5.Sum([]byte(("owner" + padding)[:32])) //nolint:gosec // See the import.
	owner := crypt(ownerKey[:5], []byte(user))
	key := md5.Sum([]byte(user + string(owner) + "\xc0\xff\xff\xff" + "id")) //nolint:gosec // See the import.
	return write(pages, key[:5], fmt.Sprintf("/ID[(id)(id)]/Encrypt<</Filter/Standard/V 1/R 2/P -64/O<%x>/U<%x>>>", owner, crypt(key[:5], []byte(padding))))
}

func crypt(key, data []byte) []byte {
	cipher, _ := rc4.NewCipher(key) //nolint:gosec // See the import.
	out := make([]byte, len(data))
	cipher.XORKeyStream(out, data)
	return out
}

func write(pages []Page, key []byte, trailer string) []byte {
	objects := make([]string, 2)
	add := func(object string) int {
		objects = append(objects, object)
		return len(objects)
	}
	stream := func(entries string, data []byte) int {
		var packed bytes.Buffer
		z := zlib.NewWriter(&packed)
		_, _ = z.Write(data)
		_ = z.Close()
		if data = packed.Bytes(); key != nil {
			own := md5.Sum(append(slices.Clone(key), byte(len(objects)+1), 0, 0, 0, 0)) //nolint:gosec // See the import.
			data = crypt(own[:10], data)
		}
		return add(fmt.Sprintf("<<%s/Filter/FlateDecode/Length %d>>\nstream\n%s\nendstream", entries, len(data), data))
	}
	add("<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>")
	add("<</Type/Font/Subtype/Type1/BaseFont/Helvetica/ToUnicode 5 0 R>>")
	stream("", []byte("begincmap 1 beginbfrange <41> <7a> <0024> endbfrange 2 beginbfchar <23> <e012> <24> <f737> endbfchar endcmap"))
	var kids, fields string
	for _, p := range pages {
		scan := ""
		if p.Scan != nil {
			entries := fmt.Sprintf("/Subtype/Image/Width %d/Height %d/ColorSpace/DeviceGray/BitsPerComponent 8", p.Scan.Rect.Dx(), p.Scan.Rect.Dy())
			scan = fmt.Sprintf("/XObject<</Scan %d 0 R>>", stream(entries, p.Scan.Pix))
		}
		if p.Filled != "" {
			field := add("<</Type/Annot/Subtype/Widget/FT/Tx/T(field)/V(" + p.Filled + ")/DA(/F1 10 Tf)/Rect[200 638 300 652]/F 4>>")
			p.Extra, fields = fmt.Sprintf("%s/Annots[%d 0 R]", p.Extra, field), fmt.Sprintf("%s%d 0 R ", fields, field)
		}
		content := stream("", []byte(p.Content))
		kids += fmt.Sprintf("%d 0 R ", add(fmt.Sprintf(
			"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F1 3 0 R/F2 4 0 R>>%s>>/Contents %d 0 R%s>>", scan, content, p.Extra)))
	}
	objects[0] = "<</Type/Catalog/Pages 2 0 R/AcroForm<</Fields[" + fields + "]/NeedAppearances true/DR<</Font<</F1 3 0 R>>>>>>>>"
	objects[1] = fmt.Sprintf("<</Type/Pages/Count %d/Kids[%s]>>", len(pages), kids)
	file, table := []byte("%PDF-1.4\n"), fmt.Appendf(nil, "xref\n0 %d\n0000000000 65535 f \n", len(objects)+1)
	for i, object := range objects {
		table = fmt.Appendf(table, "%010d 00000 n \n", len(file))
		file = fmt.Appendf(file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Appendf(file, "%strailer\n<</Size %d/Root 1 0 R%s>>\nstartxref\n%d\n%%%%EOF\n", table, len(objects)+1, trailer, len(file))
}

// DOCX returns a document with this XML for its body, and further parts by their names.
func DOCX(body string, parts map[string]string) []byte {
	all := map[string]string{
		"[Content_Types].xml": "<Types/>",
		"word/document.xml":   `<w:document xmlns:w="http://purl.oclc.org/ooxml/wordprocessingml/main"><w:body>` + body + "</w:body></w:document>",
	}
	maps.Copy(all, parts)
	return Zip(all)
}

// Zip returns an archive of parts.
func Zip(parts map[string]string) []byte {
	var file bytes.Buffer
	z := zip.NewWriter(&file)
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		w, _ := z.Create(name)
		_, _ = w.Write([]byte(parts[name]))
	}
	_ = z.Close()
	return file.Bytes()
}

// Compound returns the beginning of an old Office file whose directory names a stream.
func Compound(stream string) []byte {
	file := make([]byte, 1024)
	copy(file, "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1")
	file[30] = 9
	copy(file[512+128:], strings.Join(strings.Split(stream, ""), "\x00"))
	return file
}
