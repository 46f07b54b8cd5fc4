package task

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

const maxNames = 8

// extensions tell a file name from a domain, a version or a member access.
const extensions = ` bash bat bib c cc cfg cjs clj cmake conf cpp cs css csv dart dockerfile docx env erl ex exs go gradle graphql h
hpp hs htm html ini ipynb java jl js json jsonc jsonl jsx kt less list lock log lua m markdown md mjs mk ml mod nix org pdf php pl
properties proto ps1 py pyi r rb rs rst sass scala scss service sh sql svelte svg swift tex text tf toml ts tsv tsx txt vue xml
xlsx yaml yml zig zsh `

const bareNames = ` Makefile Dockerfile Containerfile Gemfile Rakefile Procfile Justfile Jenkinsfile LICENSE README CHANGELOG
CODEOWNERS NOTICE VERSION `

// libraries are spelt like files and almost never are.
const libraries = ` console.log node.js math.log vue.js next.js `

func listed(list, word string) bool { return slices.Contains(strings.Fields(list), word) }

// Names returns the words and quoted phrases of a text that look like file names.
func Names(text string) []string {
	var names []string
	add := func(name string) {
		if !slices.Contains(names, name) && len(names) < maxNames {
			names = append(names, name)
		}
	}
	for _, phrase := range Quotes(text) {
		if spaces := strings.Count(phrase, " "); spaces > 0 && spaces < 3 && hasExtension(phrase) {
			add(phrase)
			text = strings.ReplaceAll(text, phrase, "")
		}
	}
	words := Words(text)
	for i, word := range words {
		introduced := i > 1 && strings.EqualFold(words[i-2], "file") && listed("named called", strings.ToLower(words[i-1]))
		if introduced || looksLikeFile(word) {
			add(word)
		}
	}
	return names
}

// Words splits a text into what could be paths, without the punctuation round them.
func Words(text string) []string {
	var words []string
	for _, word := range strings.FieldsFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune("\"'`,;()[]{}<>*“”‘’，。", r)
	}) {
		if strings.Contains(word, "://") {
			continue
		}
		word = strings.TrimPrefix(strings.TrimRight(word, ".:!?"), "@")
		if file, line, ok := strings.Cut(word, ":"); ok && strings.Trim(line, "0123456789:") == "" {
			word = file
		}
		if word != "" {
			words = append(words, word)
		}
	}
	return words
}

func looksLikeFile(word string) bool {
	base := path.Base(word)
	if listed(libraries, strings.ToLower(word)) || strings.ContainsAny(word, "=@") {
		return false
	}
	return isDotfile(base) || listed(bareNames, base) || hasExtension(base)
}

// isDotfile tells .gitignore from a CSS class or a bare extension.
func isDotfile(name string) bool {
	endsIn := func(ending string) bool { return strings.HasSuffix(name, ending) }
	return strings.HasPrefix(name, ".env") || strings.HasPrefix(name, ".") &&
		slices.ContainsFunc(strings.Fields("ignore rc keep config attributes modules version versions profile access"), endsIn)
}

func hasExtension(name string) bool {
	extension := path.Ext(name)
	return extension != "" && extension != name && listed(extensions, strings.ToLower(extension[1:]))
}

// IsTest reports whether a path is spelt like a test file.
func IsTest(file string) bool {
	name := strings.ToLower(path.Base(file))
	stem := strings.TrimSuffix(name, path.Ext(name))
	parts := strings.FieldsFunc(stem, func(r rune) bool { return r == '_' || r == '.' || r == '-' })
	return slices.ContainsFunc(append(parts, strings.Split(path.Dir(file), "/")...), func(part string) bool {
		return listed("test tests spec specs __tests__", part)
	})
}
