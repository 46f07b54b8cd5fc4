package jargon

import (
	"cmp"
	"math/bits"
	"slices"
	"sort"
	"strings"
)

// A form is the sort of a name.
type form uint8

const (
	identifier form = iota
	fileName
	folderName
	// term is a word of the owner's vocabulary, and correction is what they taught is heard for one.
	term
	correction
)

type name struct {
	// text is what is written, and said is what stands for it in speech, if that differs.
	text, said string
	letters    string
	sounds     []string
	pairs      pairs
	count      int32
	// kin is the number of files that share a file's extension.
	kin  int32
	form form
}

// A table holds names in the order of their letters.
type table struct{ names []name }

// newTable completes the names. It takes their sounds from old where it can.
func newTable(names []name, old *table) *table {
	known := make(map[string]*name, len(old.names))
	for i := range old.names {
		known[old.names[i].said] = &old.names[i]
	}
	for i := range names {
		n := &names[i]
		n.said = cmp.Or(n.said, n.text)
		if same := known[n.said]; same != nil {
			n.letters, n.sounds, n.pairs = same.letters, same.sounds, same.pairs
		} else {
			n.letters, n.sounds = lettersOf(n.said), soundsOf(n.said)
			n.pairs = pairsOf(n.sounds[0])
		}
	}
	names = slices.DeleteFunc(names, func(n name) bool { return n.letters == "" })
	slices.SortFunc(names, func(a, b name) int {
		return cmp.Or(strings.Compare(a.letters, b.letters), strings.Compare(a.text, b.text), cmp.Compare(a.form, b.form))
	})
	return &table{names}
}

// from returns the names from the first whose letters are not below these.
func (t *table) from(letters string) []name {
	return t.names[sort.Search(len(t.names), func(i int) bool { return t.names[i].letters >= letters }):]
}

func (t *table) begins(letters string) bool {
	rest := t.from(letters)
	return len(rest) > 0 && strings.HasPrefix(rest[0].letters, letters)
}

// pairs is the set of the consonants that follow each other in a sound, with like ones taken as the same.
type pairs [4]uint64

func pairsOf(sound string) (set pairs) {
	const consonants, groups = "pbtdkgfvszSCJTmnlr", "001122334455567789"
	before, last := 0, -1
	for i := range len(sound) {
		at := strings.IndexByte(consonants, sound[i])
		if at < 0 {
			if isVowel(sound[i]) {
				before = 1
			}
			continue
		}
		group := int(groups[at] - '0')
		if last >= 0 && (group != last || before == 1) {
			bit := before*100 + last*10 + group
			set[bit/64] |= 1 << (bit % 64)
		}
		before, last = 0, group
	}
	return set
}

// near returns the names that are likeliest to be somewhere in a sound. It spares the others a costly alignment.
func (t *table) near(sound string) (found []*name) {
	const most, ranks = 600, 32
	heard := pairsOf(sound)
	var byRank [ranks][]*name
	for i := range t.names {
		shared, all := 0, 0
		for k, set := range t.names[i].pairs {
			shared, all = shared+bits.OnesCount64(set&heard[k]), all+bits.OnesCount64(set)
		}
		if 3*shared+1 >= all {
			if rank := ranks - 1 - ranks*(shared+1)/(all+3); len(byRank[rank]) < most {
				byRank[rank] = append(byRank[rank], &t.names[i])
			}
		}
	}
	found = slices.Concat(byRank[:]...)
	return found[:min(len(found), most)]
}
