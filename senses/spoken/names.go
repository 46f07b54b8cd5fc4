package spoken

import (
	"regexp"
	"strings"
	"unicode"
)

const (
	// longestWord is where a key or a blob of data stops being worth hearing.
	longestWord = 64
	// A path of more parts than this is said as its file and the folder that holds it.
	longestPath = 3
)

var (
	hump     = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
	acronym  = regexp.MustCompile(`(\p{Lu})(\p{Lu}\p{Ll}{2})`)
	pieces   = regexp.MustCompile(`[\pL\pM]+(?:'\pL+)*|\d+(?:\.\d+)*|\+\+|.`)
	position = regexp.MustCompile(`^(.+\.\pL+):(\d+)(?::\d+)?$`)
	// paired is two words with a slash between them, which in prose is a choice and no path.
	paired = regexp.MustCompile(`^\pL+/\pL+$`)
)

// lexicon has the words of programming that the phonemiser gets wrong.
var lexicon = map[string]string{
	"json": "Jason", "yaml": "yammel", "yml": "yammel", "toml": "tommel", "src": "source", "pkg": "package", "tmp": "temp", "usr": "user",
	"txt": "text", "py": "pie", "fmt": "format", "cfg": "config", "cmd": "command", "readme": "read me", "todo": "to do", "async": "eigh sink",
	"stdin": "standard in", "stdout": "standard out", "stderr": "standard error", "nginx": "engine X", "sqlite": "S Q lite",
	"localhost": "local host", "gitignore": "git ignore", "makefile": "make file", "dockerfile": "docker file", "github": "git hub",
	"macos": "mac O S", "ios": "eye O S", "n/a": "not applicable", "i/o": "I O", "w/o": "without", "w/": "with", "ctrl": "control",
}

// initialisms are spelt out, though they could be read as words.
var initialisms = setOf("oa api cli ui url uri id io os ip ci cpu gpu utf uuid ai ide eof")

// codeSigns are said when they stand alone in code.
var codeSigns = map[string]string{".": "dot", "..": "dot dot", "./...": "dot slash dot dot dot", "|": "pipe", "-": "minus", "--": "dash dash", "~": "home"}

// joints are said inside a name. Other signs only part its words.
var joints = map[string]string{".": "dot", "/": "slash", `\`: "slash", "@": "at", "=": "equals", "+": "plus", "++": "plus plus", "&": "and", "%": "percent", "×": "times", "°": "degrees"}

// sayName takes any word that is not a number: a plain one, an identifier, a flag, a file or a path.
func sayName(word string, code bool) string {
	if said := lexicon[strings.ToLower(word)]; said != "" {
		return said
	}
	if m := position.FindStringSubmatch(word); m != nil {
		return sayName(m[1], true) + " line " + m[2]
	}
	parts := strings.FieldsFunc(word, func(r rune) bool { return r == '/' || r == '\\' })
	switch flag := strings.TrimLeft(word, "-"); {
	case len(parts) > longestPath && strings.ContainsFunc(word, unicode.IsLetter):
		return sayName(parts[len(parts)-1], true) + " in " + sayName(parts[len(parts)-2], true)
	case len(word) > longestWord && isASCII(word):
		return "a long string"
	case flag != word && flag != "":
		if len(flag) <= 2 {
			flag = spell(flag)
		}
		return strings.Repeat("dash ", min(2, len(word)-len(strings.TrimLeft(word, "-")))) + sayPieces(flag, code)
	case !code && paired.MatchString(word):
		return sayPieces(parts[0]+" "+parts[1], code)
	case strings.HasPrefix(word, "~/"):
		word = "home" + word[1:]
	}
	return sayPieces(strings.TrimRight(strings.TrimPrefix(word, "./"), `/\`), code)
}

func sayPieces(name string, code bool) string {
	name = strings.ReplaceAll(name, "...", " ")
	// Shouting in a constant's name is not an acronym.
	if strings.Contains(name, "_") && name == strings.ToUpper(name) {
		name = strings.ToLower(name)
	}
	all := pieces.FindAllString(acronym.ReplaceAllString(hump.ReplaceAllString(name, "$1 $2"), "$1 $2"), -1)
	var said strings.Builder
	for i, piece := range all {
		lower := strings.ToLower(piece)
		extension := i > 0 && all[i-1] == "."
		switch {
		case piece == "-" && !code && i > 0 && i+1 < len(all):
			piece = "-"
		case piece == "#" && i == 1:
			piece = "sharp"
		case piece == "*" && i+1 < len(all) && all[i+1] == ".":
			piece = "star"
		case !strings.ContainsFunc(piece, isAlphanumeric):
			piece = joints[piece]
		case lexicon[lower] != "":
			piece = lexicon[lower]
		case initialisms[lower], extension && len(piece) <= 3 && isASCII(piece) && !strings.ContainsAny(lower, "aeiouy"+digits):
			piece = spell(piece)
		}
		said.WriteString(piece + " ")
	}
	return strings.ReplaceAll(said.String(), " - ", "-")
}

func spell(word string) string {
	// A lone A would be read as the article.
	return strings.ReplaceAll(strings.Join(strings.Split(strings.ToUpper(word), ""), " "), "A", "eigh")
}
