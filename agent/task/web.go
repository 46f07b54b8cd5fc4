package task

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

type webCues struct{ about, address, search, noSearch, visit, documents *regexp.Regexp }

var webPatterns = sync.OnceValue(func() webCues {
	const polite = `(?is)^(?:(?:please|can you|could you),? )*`
	const address = `https?://[^\s<>"]+|\b(?:www\.[\w.-]+|localhost:\d+|[\w-]+(?:\.[\w-]+)*\.(?:com|org|net|io|dev|gov|edu))\b(?:/[^\s<>"]*)?`
	return webCues{
		about: regexp.MustCompile(`\b(?:the (?:web|internet)|online|web ?(?:sites?|pages?)|browser|google|crawl|look (?:\S+ )?up|` +
			`latest (?:news|version|release)|weather|dev server|web app|(?:login|sign-?(?:in|up)|home|landing|checkout|this) page|(?:shared|in the) window)\b`),
		address: regexp.MustCompile(`(?i)(?:^|[\s(<"'])(` + address + `)`),
		search: regexp.MustCompile(polite + `(?:(?:search (?:on )?(?:the web|the internet|online)(?: for)?|google|web search(?: for)?):? (.+?)|` +
			`(?:look up|search for|find out|find) (.+?) (?:online|on the (?:web|internet)))[.!?]?$`),
		// Google is also a subject and a maker, and people can be online.
		noSearch: regexp.MustCompile(polite + `(?:google (?:(?:drive|docs|sheets|maps|cloud|calendar|analytics|chrome|oauth|login|sign-in)\b|` +
			`(?:is|are|was|has|keeps|returns|rejects|blocks|shows|says)\b)|.* (?:is|are|was|were|be|goes?|comes?|not|still|currently|now) online[.!?]?$)`),
		visit:     regexp.MustCompile(polite + `(?:go to|open|visit|browse to|navigate to|on|at) (` + address + `)(?: in (?:the|a) browser)?(?:,? (?:and|then))*,? (.+)$`),
		documents: regexp.MustCompile(`\b(?:pdfs?|spreadsheets?|excel|workbooks?|xlsx|docx|word documents?|scanned)\b`),
	}
})

// OnWeb reports whether a request is about a page or a search.
func OnWeb(request string) bool {
	text := opening(request)
	return webPatterns().about.MatchString(Plain(text)) || len(Addresses(request)) > 0 || WebSearch(request) != ""
}

// Addresses returns the web addresses of a request, as they are written.
func Addresses(request string) (found []string) {
	for _, match := range webPatterns().address.FindAllStringSubmatch(opening(request), maxNames) {
		found = append(found, trimAddress(match[1]))
	}
	return found
}

func trimAddress(address string) string {
	address = strings.TrimRight(address, `.,;:!?'`)
	if !strings.Contains(address, "(") {
		address = strings.TrimRight(address, `).,;:!?`)
	}
	return address
}

// WebSearch returns what a request orders to be searched for on the web, or "".
func WebSearch(request string) string {
	text := opening(request)
	if match := webPatterns().search.FindStringSubmatch(text); match != nil && !webPatterns().noSearch.MatchString(text) {
		return match[1] + match[2]
	}
	return ""
}

// Visit returns the page and the steps of a request that spells out what to do there.
func Visit(request string) (address string, moves []Move) {
	match := webPatterns().visit.FindStringSubmatch(opening(request))
	if match == nil {
		return "", nil
	}
	moves = Moves(match[2])
	if slices.ContainsFunc(moves, func(m Move) bool { return m.Verb == "open" || m.Verb == "save" }) {
		return "", nil
	}
	return trimAddress(match[1]), moves
}

// OnDocuments reports whether a request is about a PDF, a Word document or a table.
func OnDocuments(request string) bool {
	text := opening(request)
	return webPatterns().documents.MatchString(Plain(text)) || slices.ContainsFunc(Names(text), func(name string) bool { return IsTable(name) || IsDocument(name) })
}

// IsTable reports whether a path is spelt like a file of rows and columns.
func IsTable(file string) bool {
	return listed(".csv .tsv .xlsx .jsonl", strings.ToLower(path.Ext(file)))
}

// IsDocument reports whether a path is spelt like a file that can be read as text and not written so.
func IsDocument(file string) bool { return listed(".pdf .docx .xlsx", strings.ToLower(path.Ext(file))) }

func opening(request string) string {
	text := strings.TrimSpace(Typed(request))
	return text[:min(len(text), readLimit)]
}
