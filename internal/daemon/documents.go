package daemon

import (
	"github.com/oa/oa/agent/toolbox/documents"
	"github.com/oa/oa/internal/feature"
)

func (f *features) addDocuments() {
	f.documents = &documents.Service{Sandbox: f.toolbox.Sandbox, Language: ocrLanguage, Reader: f.voice.Sight()}
	f.toolbox.Documents = f.documents
	f.all = append(f.all, f.documents.Feature())
}

// ocrLanguage reads the senses' setting, so that one choice holds for screens and scans.
func ocrLanguage(c *feature.Caller) string {
	item, _ := c.Settings.Lookup("ocr.language")
	return item.Value
}
