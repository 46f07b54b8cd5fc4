package senses

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/oa/oa/internal/download"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/netenv"
	"github.com/oa/oa/models/hub"
)

const (
	voicesRepo  = "rhasspy/piper-voices"
	voiceSuffix = ".onnx"
	// usualVoiceSize is that of a voice of medium quality.
	usualVoiceSize = 64e6
)

// cutSpeaker takes the #SPEAKER off a voice's name.
func cutSpeaker(name string) (voice, speaker string) {
	if i := strings.LastIndexByte(name, '#'); i >= 0 && !strings.HasSuffix(name, voiceSuffix) {
		return name[:i], name[i+1:]
	}
	return name, ""
}

// voiceURL returns nil unless name is the web address of a model.
func voiceURL(name string) *url.URL {
	u, err := url.Parse(name)
	if err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Host == "" || !strings.HasSuffix(u.Path, voiceSuffix) {
		return nil
	}
	return u
}

func isVoiceFile(name string) bool {
	return strings.HasSuffix(name, voiceSuffix) && !strings.Contains(name, "://")
}

func isCatalogVoice(name string) bool {
	words := strings.Split(name, "-")
	return len(words) == 3 && strings.Contains(words[0], "_") && !slices.Contains(words, "") && !strings.ContainsAny(name, `/\.:`)
}

func checkVoiceName(name string) error {
	if name, _ = cutSpeaker(name); !isCatalogVoice(name) && !isVoiceFile(name) && voiceURL(name) == nil {
		return errors.New("must be a name from `oa say --voices`, such as en_US-ljspeech-medium, or the path or URL of an .onnx file")
	}
	return nil
}

func voiceOf(c *feature.Caller) (model, error) {
	name, _ := cutSpeaker(VoiceName.Get(c.Settings))
	if u := voiceURL(name); u != nil {
		// Two addresses may end in the same name.
		folder := fmt.Sprintf("voice-%.8x", sha256.Sum256([]byte(name)))
		return model{label: "Piper voice " + path.Base(u.Path), address: u, folder: folder, entry: "voice" + voiceSuffix}, nil
	}
	if isVoiceFile(name) {
		file, _ := cutSpeaker(ownPath(c, VoiceName))
		return model{own: file}, mustExist(VoiceName, file, file+".json")
	}
	return catalogVoice(name), nil
}

func catalogVoice(name string) model {
	language, _, _ := strings.Cut(name, "_")
	file := path.Join(language, strings.ReplaceAll(name, "-", "/"), name+voiceSuffix)
	return model{label: "Piper voice " + name, repo: voicesRepo, size: usualVoiceSize, files: []string{file, file + ".json"}, folder: name, entry: path.Base(file)}
}

// planAddress gets a voice from its own address. No hash is published there, so only the sizes are recorded.
func (m model) planAddress(s *setup) []step {
	return []step{{what: m.label + ", from " + m.address.Host, size: usualVoiceSize, run: func(ctx context.Context) error {
		client := download.Client{HTTP: netenv.Client(s.Getenv)}
		progress := download.NewProgress(s.console.Out, s.console.Terminal, m.label, 0)
		defer progress.Close()
		var entries []manifestEntry
		// The small file goes first, since it shows whether the address is right.
		for _, suffix := range []string{".json", ""} {
			address := *m.address
			address.Path, address.RawPath = address.Path+suffix, ""
			file := download.File{URL: address.String(), Path: filepath.Join(m.dir(s.Caller), m.entry+suffix)}
			_ = os.Remove(file.Path)
			if err := client.Fetch(ctx, file, progress); err != nil {
				return fmt.Errorf("%w; check that %s can be downloaded", err, address.Redacted())
			}
			if suffix != "" {
				if text, _ := os.ReadFile(file.Path); !json.Valid(text) {
					return fmt.Errorf("%s is not JSON; give the address that downloads the voice, not that of a page about it", address.Redacted())
				}
			}
			info, err := os.Stat(file.Path)
			if err != nil {
				return err
			}
			entries = append(entries, manifestEntry{Name: info.Name(), Size: info.Size()})
		}
		return m.writeManifest(s.Caller, entries)
	}}}
}

// A Voice is one of Piper's collection.
type Voice struct {
	Name      string   `json:"name"`
	Language  string   `json:"language,omitempty"`
	Bytes     int64    `json:"bytes,omitempty"`
	Speakers  []string `json:"speakers,omitempty"`
	Installed bool     `json:"installed"`
}

// Voices lists the collection, by its makers' index. If that cannot be had, the error comes with the voices that are installed.
func Voices(ctx context.Context, c *feature.Caller) ([]Voice, error) {
	voices, err := readVoiceIndex(ctx, c)
	for _, installed := range installedVoices(c) {
		voice := voices[installed.Name]
		voice.Name, voice.Installed = installed.Name, true
		voices[voice.Name] = voice
	}
	return slices.SortedFunc(maps.Values(voices), func(a, b Voice) int { return strings.Compare(a.Name, b.Name) }), err
}

func installedVoices(c *feature.Caller) (voices []Voice) {
	folders, _ := os.ReadDir(filepath.Dir(catalogVoice("any").dir(c)))
	for _, folder := range folders {
		if _, absent := catalogVoice(folder.Name()).find(c); absent == nil && isCatalogVoice(folder.Name()) {
			voices = append(voices, Voice{Name: folder.Name(), Installed: true})
		}
	}
	return voices
}

func readVoiceIndex(ctx context.Context, c *feature.Caller) (map[string]Voice, error) {
	voices := map[string]Voice{}
	dir, err := os.MkdirTemp("", "oa-voices-")
	if err != nil {
		return voices, err
	}
	defer os.RemoveAll(dir)
	client := hub.New(c.Getenv)
	files, err := client.Files(ctx, voicesRepo, []string{"voices.json"})
	if err == nil {
		err = client.Fetch(ctx, files, dir, nil)
	}
	if err != nil {
		return voices, err
	}
	var index map[string]struct {
		Language struct {
			Name    string `json:"name_english"`
			Country string `json:"country_english"`
		}
		Speakers map[string]int `json:"speaker_id_map"`
		Files    map[string]struct {
			Size int64 `json:"size_bytes"`
		}
	}
	text, err := os.ReadFile(files[0].Path(dir))
	if err == nil {
		err = json.Unmarshal(text, &index)
	}
	for name, entry := range index {
		voice := Voice{Name: name, Language: entry.Language.Name + " (" + entry.Language.Country + ")", Speakers: slices.Sorted(maps.Keys(entry.Speakers))}
		for _, file := range entry.Files {
			voice.Bytes += file.Size
		}
		voices[name] = voice
	}
	return voices, err
}
