// Package picture reads, scales, marks and writes pictures. All that it returns starts at 0,0, and what it reads is made opaque.
package picture

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"os"

	"golang.org/x/image/webp"
)

const (
	// MaxPixels admits a 64-megapixel photograph.
	MaxPixels = 1 << 26
	// MaxSide bounds the work of scaling, which goes by the length of a side too.
	MaxSide = 1<<16 - 1
	// MaxBytes is the largest file that is read.
	MaxBytes = 128 << 20
)

// ErrTooLarge is wrapped for a picture beyond MaxPixels, MaxSide or MaxBytes.
var ErrTooLarge = errors.New("too large")

// Info describes a picture that was read.
type Info struct {
	// Format is png, jpeg, webp or gif.
	Format string
	// Width and Height are those of the upright picture.
	Width, Height int
	// Orientation is the EXIF value, 1 to 8, that has been applied. 1 is upright.
	Orientation int
	// Bytes is the size of the file.
	Bytes int
}

type format struct {
	name   string
	header func(io.Reader) (image.Config, error)
	decode func(data []byte) (image.Image, error)
	// exif returns the TIFF structure that holds the tags, or nil.
	exif func(data []byte) []byte
}

func formatOf(data []byte) (format, error) {
	at := func(offset int, magic string) bool {
		return len(data) > offset && bytes.HasPrefix(data[offset:], []byte(magic))
	}
	whole := func(decode func(io.Reader) (image.Image, error)) func([]byte) (image.Image, error) {
		return func(data []byte) (image.Image, error) { return decode(bytes.NewReader(data)) }
	}
	const convert = "; convert it to PNG or JPEG"
	switch {
	case at(0, "\x89PNG\r\n\x1a\n"):
		return format{"png", png.DecodeConfig, whole(png.Decode), pngEXIF}, nil
	case at(0, "\xff\xd8\xff"):
		return format{"jpeg", jpeg.DecodeConfig, whole(jpeg.Decode), jpegEXIF}, nil
	case at(0, "RIFF") && at(8, "WEBP"):
		return format{"webp", webp.DecodeConfig, decodeWebP, webpEXIF}, nil
	case at(0, "GIF87a"), at(0, "GIF89a"):
		return format{"gif", gif.DecodeConfig, whole(gif.Decode), func([]byte) []byte { return nil }}, nil
	case len(data) == 0:
		return format{}, errors.New("the file is empty")
	case at(4, "ftyphei"), at(4, "ftypmif1"), at(4, "ftypavi"):
		return format{}, errors.New("it is a HEIC or AVIF picture" + convert)
	case at(0, "II*\x00"), at(0, "MM\x00*"):
		return format{}, errors.New("it is a TIFF picture" + convert)
	case at(0, "%PDF"):
		return format{}, errors.New("it is a PDF document" + convert)
	}
	return format{}, errors.New("it is not a PNG, JPEG, WebP or GIF picture")
}

// Load is Decode for a file. Its errors name the path.
func Load(path string) (*image.RGBA, Info, error) {
	// Opening a pipe would wait for its writer.
	switch stat, err := os.Stat(path); {
	case err != nil:
		return nil, Info{}, err
	case stat.IsDir():
		return nil, Info{}, fmt.Errorf("%s is a folder; name a picture in it", path)
	case !stat.Mode().IsRegular():
		return nil, Info{}, fmt.Errorf("%s is not a regular file; save the picture to one", path)
	case stat.Size() > MaxBytes:
		return nil, Info{}, fmt.Errorf("%s: %w", path, tooManyBytes())
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, Info{}, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, MaxBytes+1))
	if err != nil {
		return nil, Info{}, err
	}
	img, info, err := Decode(data)
	if err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return img, info, err
}

func tooManyBytes() error {
	return fmt.Errorf("the file is %w, over %d MiB; scale the picture down", ErrTooLarge, MaxBytes>>20)
}

// Decode reads a PNG, JPEG, WebP or GIF, and turns it upright. Of an animation it takes the first frame.
func Decode(data []byte) (*image.RGBA, Info, error) {
	if len(data) > MaxBytes {
		return nil, Info{}, tooManyBytes()
	}
	f, err := formatOf(data)
	if err != nil {
		return nil, Info{}, err
	}
	size, err := f.header(bytes.NewReader(data))
	switch {
	case err != nil:
		return nil, Info{}, f.unreadable(err)
	case size.Width <= 0 || size.Height <= 0:
		return nil, Info{}, errors.New("the picture has no pixels")
	case size.Width > MaxPixels/size.Height:
		return nil, Info{}, fmt.Errorf("the picture is %w: %d×%d pixels, over %d million, may be a decompression bomb; scale it down",
			ErrTooLarge, size.Width, size.Height, MaxPixels/1_000_000)
	case max(size.Width, size.Height) > MaxSide:
		return nil, Info{}, fmt.Errorf("the picture is %w: %d×%d pixels, with a side over %d; scale it down or cut it up",
			ErrTooLarge, size.Width, size.Height, MaxSide)
	}
	decoded, err := f.decode(data)
	if err != nil {
		return nil, Info{}, f.unreadable(err)
	}
	turn := orientation(f.exif(data))
	img := upright(flatten(decoded, image.Rect(0, 0, size.Width, size.Height)), turn)
	return img, Info{f.name, img.Rect.Dx(), img.Rect.Dy(), turn, len(data)}, nil
}

func (f format) unreadable(err error) error {
	if _, ok := errors.AsType[jpeg.UnsupportedError](err); ok {
		return fmt.Errorf("%w; save it again as an ordinary JPEG, or as PNG", err)
	}
	return fmt.Errorf("the %s data is damaged or cut short (%w); save or download the picture again", f.name, err)
}
