package senses

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/install"
)

const bestEngine, onlyTesseract = "auto", "tesseract"

var (
	// As with voice.model, native code reads the files.
	ocrModel = config.String("ocr.model", bestEngine,
		"What reads text in pictures: auto (PP-OCR if it is installed, else Tesseract), tesseract, or a folder with PP-OCR's det and rec .onnx files.").
		Check(checkOCRModel).Guarded()
	ocrLanguage = config.String("ocr.language", "eng", "The languages that Tesseract reads, such as eng or eng+deu.").Check(checkOCRLanguage)
)

func checkOCRModel(name string) error {
	if name != bestEngine && name != onlyTesseract && !isPath(name) {
		return errors.New("must be auto, tesseract, or a folder that begins with /, ~ or ./")
	}
	return nil
}

// checkOCRLanguage admits no path, as Tesseract would.
func checkOCRLanguage(names string) error {
	for name := range strings.SplitSeq(names, "+") {
		if len(name) < 3 || strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz_") != "" {
			return errors.New("must be names from `tesseract --list-langs`, such as eng, deu or chi_sim, joined by +")
		}
	}
	return nil
}

func tesseractProgram() install.Program {
	return install.Program{
		Name: "tesseract", Size: 20e6, Check: runs("", "--version"), Dirs: []string{"$ProgramFiles/Tesseract-OCR"},
		// conda-forge's build comes with every language.
		SystemFirst: true, Conda: "tesseract", Apt: "tesseract-ocr", Dnf: "tesseract", Pacman: "tesseract tesseract-data-eng",
		Brew: "tesseract", Winget: "UB-Mannheim.TesseractOCR",
	}
}

func tesseractPart() part { return part{name: "Tesseract", source: packaged{tesseractProgram()}} }

func meaningPart() part {
	const repo = "Xenova/all-MiniLM-L6-v2"
	return part{"MiniLM", nil, func(k *kit) *string { return &k.Meaning }, model{
		label: "MiniLM", repo: repo, files: []string{"onnx/model_quantized.onnx", "vocab.txt"}, folder: strings.ReplaceAll(repo, "/", "--"), size: 23e6,
	}}
}

func paddleParts() []part {
	return []part{
		{"PP-OCR's detection model", nil, func(k *kit) *string { return &k.TextDetection }, paddleModel("det", "PP-OCR's detection model", 10e6)},
		{"PP-OCR's recognition model", nil, func(k *kit) *string { return &k.TextRecognition }, paddleModel("rec", "PP-OCR's recognition model", 21e6)},
	}
}

func paddleModel(kind, label string, size int64) chosen {
	return func(c *feature.Caller) (model, error) {
		if isPath(ocrModel.Get(c.Settings)) {
			path, err := modelIn(ownPath(c, ocrModel), kind)
			return model{own: path}, err
		}
		repo := "PaddlePaddle/PP-OCRv6_small_" + kind + "_onnx"
		return model{
			label: label, repo: repo, files: []string{"inference.onnx", "inference.yml"},
			folder: strings.ReplaceAll(repo, "/", "--"), entry: "inference.onnx", size: size,
		}, nil
	}
}

// modelIn finds the one model with kind in its name, or in the name of the folder that it came in.
func modelIn(dir, kind string) (string, error) {
	direct, _ := fs.Glob(os.DirFS(dir), "*.onnx")
	nested, _ := fs.Glob(os.DirFS(dir), "*/*.onnx")
	fits := slices.DeleteFunc(append(direct, nested...), func(name string) bool {
		words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r < 'a' || r > 'z' })
		return !slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, kind) })
	})
	switch len(fits) {
	case 0:
		return "", feature.Usagef("%s needs an .onnx file with %q in its name in %s, and there is none; put it there, or name another folder", ocrModel.Name(), kind, dir)
	case 1:
		return filepath.Join(dir, fits[0]), nil
	}
	return "", feature.Usagef("%s names %s, which has several %q models (%s); keep one", ocrModel.Name(), dir, kind, strings.Join(fits, ", "))
}
