package documents

import (
	"crypto/sha256"
	"io"
	"sync"

	"github.com/oa/oa/internal/document"
	"github.com/oa/oa/internal/document/pdf"
)

// keptPages is a few megabytes of text.
const keptPages = 1000

// recent keeps the pages that took OCR, so that paging through a scan reads each once.
type recent struct {
	mu    sync.Mutex
	pages map[pageKey]pdf.Page
}

type pageKey struct {
	content [sha256.Size]byte
	way     string
	number  int
}

func (r *recent) clear() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.pages = nil
}

// of returns the cache for one file that is read in one way. The file is hashed only if a page is looked up.
func (r *recent) of(src document.Source, way string) pdf.Cache {
	return filePages{r, sync.OnceValue(func() pageKey {
		key, sum := pageKey{way: way}, sha256.New()
		_, _ = io.Copy(sum, io.NewSectionReader(src, 0, src.Size()))
		sum.Sum(key.content[:0])
		return key
	})}
}

type filePages struct {
	*recent
	file func() pageKey
}

func (f filePages) key(number int) pageKey {
	key := f.file()
	key.number = number
	return key
}

func (f filePages) Get(number int) (pdf.Page, bool) {
	key := f.key(number)
	f.mu.Lock()
	defer f.mu.Unlock()
	page, ok := f.pages[key]
	return page, ok
}

func (f filePages) Put(page pdf.Page) {
	key := f.key(page.Number)
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.pages == nil || len(f.pages) >= keptPages {
		f.pages = map[pageKey]pdf.Page{}
	}
	f.pages[key] = page
}
