package words

import (
	"bytes"
	"slices"
	"strings"
)

// stem cuts the ending of an English plural or verb, in place. A full stemmer is too
// slow for every word of a search's candidates, and could change under a stored index.
func stem(word []byte) []byte {
	if len(word) < 4 || slices.ContainsFunc(word, func(c byte) bool { return c < 'a' || c > 'z' }) {
		return word
	}
	ends := func(suffix string) bool { return bytes.HasSuffix(word, []byte(suffix)) }
	switch n := len(word); {
	case n > 4 && (ends("ies") || ends("ied")):
		return append(word[:n-3], 'y')
	case ends("s") && !ends("ss") && !ends("us") && !ends("is"):
		word = word[:n-1]
	}
	switch n := len(word); {
	case ends("ing") && syllables(word[:n-3]) > 0:
		return mend(word[:n-3])
	case ends("ed") && !ends("eed") && syllables(word[:n-2]) > 0:
		return mend(word[:n-2])
	case n > 3 && ends("e") && syllables(word[:n-1]) > 0 && !isShort(word[:n-1]):
		return word[:n-1]
	}
	return word
}

// mend undoes what an ending did to the spelling: "planned" is plan, and "planed" plane.
func mend(base []byte) []byte {
	switch n := len(base); {
	case n > 3 && base[n-1] == base[n-2] && !strings.ContainsRune("flsz", rune(base[n-1])):
		return base[:n-1]
	case isShort(base):
		return append(base, 'e')
	}
	return base
}

func isVowel(c byte) bool { return strings.IndexByte("aeiouy", c) >= 0 }

func syllables(word []byte) (count int) {
	for i, c := range word {
		if isVowel(c) && (i == 0 || !isVowel(word[i-1])) {
			count++
		}
	}
	return count
}

// isShort tells a base whose final e makes another word, as with not and note.
func isShort(base []byte) bool {
	n := len(base)
	return n >= 2 && strings.IndexByte("aeiouywx", base[n-1]) < 0 && isVowel(base[n-2]) && (n == 2 || !isVowel(base[n-3])) && syllables(base) == 1
}
