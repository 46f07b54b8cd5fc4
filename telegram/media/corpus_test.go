package media

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func TestRealFilesAreToldWithoutTheirNames(t *testing.T) {
	corpus := os.Getenv("OA_CORPUS")
	if corpus == "" {
		t.Skip("OA_CORPUS is not set")
	}
	classes := map[string]class{
		".pdf": aDocument, ".docx": aDocument, ".xlsx": aTable, ".png": aPicture, ".jpg": aPicture, ".webp": aPicture,
		".wav": aRecording, ".flac": aRecording, ".ogg": aRecording, ".opus": aRecording, ".mp3": aRecording,
		".csv": aText, ".tsv": aText, ".md": aText, ".txt": aText, ".json": aText,
	}
	told := 0
	err := filepath.WalkDir(corpus, func(path string, _ fs.DirEntry, err error) error {
		want, known := classes[filepath.Ext(path)]
		if err != nil || !known {
			return err
		}
		data, err := os.ReadFile(path)
		if got := kindOf(bytes.NewReader(data), ""); got.class != want && len(data) > 0 {
			t.Errorf("%s is taken for %s", path, got.name)
		}
		told++
		return err
	})
	if t.Logf("%d files", told); err != nil || told == 0 {
		t.Errorf("%d files: %v", told, err)
	}
}
