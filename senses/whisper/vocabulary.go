package whisper

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A vocabulary is the model's tokens: text below end, then control tokens, then timestamps.
type vocabulary struct {
	// pieces are the bytes of the text tokens, and ids is its inverse.
	pieces []string
	ids    map[string]int
	// languages has the token of each language's code. It is nil for an English-only model.
	languages map[string]int
	// unspoken are the text tokens that only labels such as [MUSIC] need.
	unspoken []int

	end, start, transcribe, previous, noSpeech, firstTime int
}

func readVocabulary(dir string, c config) (*vocabulary, error) {
	tokens, err := readTokens(dir)
	if err != nil {
		return nil, err
	}
	v := &vocabulary{
		end: tokens["<|endoftext|>"], start: tokens["<|startoftranscript|>"], transcribe: tokens["<|transcribe|>"], previous: tokens["<|startofprev|>"],
		noSpeech: cmp.Or(tokens["<|nospeech|>"], tokens["<|nocaptions|>"]), firstTime: tokens["<|notimestamps|>"] + 1,
	}
	if v.end <= 0 || !slices.IsSorted([]int{v.end, v.start, v.transcribe, v.previous, v.noSpeech, v.firstTime, c.Vocabulary - fullWindow - 1}) {
		return nil, errors.New("the tokenizer is not this Whisper's")
	}
	v.pieces, v.ids = make([]string, v.end), make(map[string]int, v.end)
	if !c.englishOnly() {
		v.languages = map[string]int{}
	}
	for token, id := range tokens {
		if id >= 0 && id < v.end {
			v.pieces[id] = unescape(token)
			v.ids[v.pieces[id]] = id
			if isUnspoken(v.pieces[id]) {
				v.unspoken = append(v.unspoken, id)
			}
		} else if code := strings.Trim(token, "<|>"); v.languages != nil && id > v.start && id < v.transcribe && code != "translate" {
			v.languages[code] = id
		}
	}
	return v, nil
}

func readTokens(dir string) (tokens map[string]int, err error) {
	var tokenizer struct {
		Added []struct {
			ID      int
			Content string
		} `json:"added_tokens"`
		Model struct{ Vocab map[string]int }
	}
	tokens = map[string]int{}
	err = readJSON(filepath.Join(dir, "tokenizer.json"), &tokenizer)
	if plain := filepath.Join(dir, "vocab.json"); errors.Is(err, fs.ErrNotExist) && exists(plain) {
		return tokens, errors.Join(readJSON(plain, &tokens), readJSON(filepath.Join(dir, "added_tokens.json"), &tokens))
	}
	maps.Copy(tokens, tokenizer.Model.Vocab)
	for _, added := range tokenizer.Added {
		tokens[added.Content] = added.ID
	}
	return tokens, err
}

// unescape undoes GPT-2's spelling of the bytes that do not print, which it numbers from U+0100.
func unescape(token string) string {
	piece := make([]byte, 0, len(token))
	for _, r := range token {
		switch n := r - 0x100; {
		case n < 0:
			piece = append(piece, byte(r))
		case n <= ' ':
			piece = append(piece, byte(n))
		case n < 67:
			piece = append(piece, byte(n-33+0x7f))
		default:
			piece = append(piece, 0xad)
		}
	}
	return string(piece)
}

func isUnspoken(piece string) bool {
	const musicalNotes = "\xe2\x99"
	bare := strings.TrimPrefix(piece, " ")
	return strings.ContainsAny(bare, "[({*") || strings.HasPrefix(bare, musicalNotes) || strings.HasPrefix(bare, "--") ||
		bare != "" && strings.Trim(bare, "\"#)+/:;<=>@\\]^_`|}~") == "" ||
		slices.Contains([]string{" -", " '", "「", "」", "『", "』"}, piece)
}

// words splits text as GPT-2 does, if no two spaces follow each other.
var words = regexp.MustCompile(`'(?:s|t|re|ve|m|ll|d)| ?\pL+| ?\pN+| ?[^ \pL\pN]+`)

// encode returns the tokens of the text, after a space. All of it counts as text, <|endoftext|> too.
func (v *vocabulary) encode(text string) (tokens []int) {
	for _, word := range words.FindAllString(" "+strings.Join(strings.Fields(text), " "), -1) {
		tokens = append(tokens, v.merge(word)...)
	}
	return tokens
}

// merge joins bytes pair by pair. Tokens are numbered in the order of their merges, so no table of those is needed.
func (v *vocabulary) merge(word string) []int {
	tokens := make([]int, len(word))
	for i := range tokens {
		tokens[i] = v.ids[word[i:i+1]]
	}
	for {
		at, first := -1, v.end
		for i := range len(tokens) - 1 {
			if id, ok := v.ids[v.pieces[tokens[i]]+v.pieces[tokens[i+1]]]; ok && id < first {
				at, first = i, id
			}
		}
		if at < 0 {
			return tokens
		}
		tokens = slices.Replace(tokens, at, at+2, first)
	}
}

// text joins the text tokens. A character may span several, so one can be left incomplete.
func (v *vocabulary) text(tokens []int) string {
	var b strings.Builder
	for _, token := range tokens {
		if token < v.end {
			b.WriteString(v.pieces[token])
		}
	}
	return strings.ToValidUTF8(b.String(), "")
}
