package jargon

import (
	"slices"
	"strings"
	"sync"
)

// A sound is a rough pronunciation, a byte for each phoneme. The vowels are aeiou when short and AEIOU when long, and
// S, C, J and T stand for sh, ch, j and th. It need not be right, so long as two spellings of one sound come out close.

// spellings are tried in order. A leading ^ holds only at a word's start, and a trailing $ only at its end.
const spellings = `tion=Sn sion=Sn ture=Cr ough=O augh=o eigh=A igh=I tch=C sch=sk chr=kr ^kn=n ^wr=r ^ps=s mb$=m gn$=n dge=J ch=C sh=S th=T ph=f
wh=w ck=k qu=kw gh=g ee=E ea=E ie=E ei=A ey=E ai=A ay=A oa=O oo=U ou=ow ow$=O ew=U ue=U ui=i au=o aw=o oy=oi oh=O ah=a er=r ir=r ur=r or$=r
ce=s? ci=s? cy=s? ge=J? gi=J? gy=J? c=k q=k x=ks j=J ^y=y o$=O i$=E`

type spelling struct {
	letters, sound string
	// keepsLast says that the last letter only decides, and is still to be read.
	first, last, keepsLast bool
}

var spellingsByLetter = sync.OnceValue(func() *[256][]spelling {
	var table [256][]spelling
	for rule := range strings.FieldsSeq(spellings) {
		var s spelling
		s.letters, s.sound, _ = strings.Cut(rule, "=")
		s.letters, s.first = strings.CutPrefix(s.letters, "^")
		s.letters, s.last = strings.CutSuffix(s.letters, "$")
		s.sound, s.keepsLast = strings.CutSuffix(s.sound, "?")
		table[s.letters[0]] = append(table[s.letters[0]], s)
	}
	return &table
})

func isVowel(c byte) bool { return strings.IndexByte("aeiouyAEIOU", c) >= 0 }

// soundOf takes a plain word.
func soundOf(word string) string {
	if sound, ok := english().irregular[word]; ok {
		return sound
	}
	switch {
	case word == "":
		return ""
	case isDigit(word[0]):
		return soundOfNumber(word)
	case isSpelt(word):
		return spell(word)
	}
	return pronounce(word)
}

// isSpelt reports whether a word is said letter by letter.
func isSpelt(word string) bool {
	return len(word) == 1 || len(word) <= 5 && !strings.ContainsAny(word, "aeiouy") || english().initials[word]
}

func spell(word string) (sound string) {
	for _, c := range []byte(word) {
		switch {
		case c == 'i':
			sound += "I"
		case c == 'y':
			sound += "wI"
		case 'a' <= c && c <= 'z':
			sound += pronounce(english().letters[c-'a'])
		default:
			sound += string([]byte{c})
		}
	}
	return sound
}

// soundOfNumber reads digits in pairs from the right, as in "two fifty-six".
func soundOfNumber(digits string) string {
	l, n := english(), len(digits)
	switch {
	case strings.Trim(digits, "0123456789") != "":
		return digits
	case n > 2:
		return soundOfNumber(digits[:n-2]) + soundOfNumber(digits[n-2:])
	case n == 1:
		return soundOf(l.numbers[digits[0]-'0'])
	case digits[0] == '0':
		return "O" + soundOfNumber(digits[1:])
	case digits[0] == '1':
		return soundOf(l.numbers[10+digits[1]-'0'])
	case digits[1] == '0':
		return soundOf(l.tens[digits[0]-'0'])
	}
	return soundOf(l.tens[digits[0]-'0']) + soundOfNumber(digits[1:])
}

func pronounce(word string) string {
	// A silent e lengthens the vowel before it.
	silent := strings.LastIndexByte(word, 'e')
	if silent < 2 || !strings.ContainsAny(word[:silent-1], "aeiouy") || isVowel(word[silent-1]) ||
		word[silent:] != "e" && (word[silent:] != "es" || strings.IndexByte("scxzgh", word[silent-1]) >= 0) &&
			(word[silent:] != "ed" || strings.IndexByte("td", word[silent-1]) >= 0) {
		silent = -1
	}
	sound := make([]byte, 0, len(word))
	for i := 0; i < len(word); {
		said, size := word[i:i+1], 1
		switch s, ok := spellingAt(word, i); {
		case i == silent:
			said = ""
		case ok && s.keepsLast:
			said = s.sound
		case ok:
			said, size = s.sound, len(s.letters)
		case said == "y" && i == len(word)-1 && strings.ContainsAny(word[:i], "aeiou"):
			said = "E"
		case said == "y" && (i == len(word)-1 || i == silent-2):
			said = "I"
		case said == "y":
			said = "i"
		case isVowel(word[i]) && (i == silent-2 && word[i+1] != 'r' || i == len(word)-1 && said == "e"):
			said = strings.ToUpper(said)
		}
		if len(sound) == 0 || said != string(sound[len(sound)-1:]) {
			sound = append(sound, said...)
		}
		i += size
	}
	return string(sound)
}

func spellingAt(word string, i int) (spelling, bool) {
	for _, s := range spellingsByLetter()[word[i]] {
		if strings.HasPrefix(word[i:], s.letters) && (!s.first || i == 0) && (!s.last || i+len(s.letters) == len(word)) {
			return s, true
		}
	}
	return spelling{}, false
}

func soundOfAll(words []string) string {
	var sound strings.Builder
	for _, word := range words {
		sound.WriteString(soundOf(word))
	}
	return sound.String()
}

// soundsOf returns the ways to say a name: as it is written, with its capitals spelt out, and with its short words in full.
func soundsOf(name string) []string {
	var written, spelt, full string
	shouted := name == strings.ToUpper(name) && len(name) > 5
	for _, part := range parts(name) {
		word := plain(part)
		sound := soundOf(word)
		written += sound
		if !isDigit(part[0]) && (len(word) <= 4 && !shouted && part == strings.ToUpper(part) || len(word) <= 2 && classOf(word) == 0) {
			spelt += spell(word)
		} else {
			spelt += sound
		}
		if long, ok := english().short[word]; ok {
			sound = soundOf(long)
		}
		full += sound
	}
	sounds := []string{written, spelt, full}
	slices.Sort(sounds)
	return slices.Compact(sounds)
}
