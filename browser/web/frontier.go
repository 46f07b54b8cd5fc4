package web

import (
	"cmp"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/oa/oa/browser/extract"
)

const (
	maxKnown = 5000
	// sameShape is how many addresses that differ only in their numbers are read before any that is different.
	sameShape = 5
)

// A stop is an address that a crawl has yet to read.
type stop struct {
	address  *url.URL
	identity string
	depth    int
	// outside is 1 beyond the folder of the first page. round counts the earlier addresses of its shape, in batches.
	outside, round int
}

// A frontier orders the addresses of a site so that a calendar or an endless list cannot use up a crawl.
type frontier struct {
	home   *url.URL
	known  map[string]bool
	shapes map[string]int
	stops  []stop
}

func newFrontier() *frontier { return &frontier{known: map[string]bool{}, shapes: map[string]int{}} }

func (f *frontier) onSite(address *url.URL) bool {
	site := func(u *url.URL) string {
		return strings.TrimPrefix(strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(u.Host), ":80"), ":443"), "www.")
	}
	return site(address) == site(f.home)
}

// meet reports whether an address is new, and notes it.
func (f *frontier) meet(address *url.URL) bool {
	name := identity(address)
	met := f.known[name]
	f.known[name] = true
	return !met
}

func (f *frontier) add(address *url.URL, depth int) {
	if !f.onSite(address) || !mayBePage(address) || len(f.known) >= maxKnown || !f.meet(address) {
		return
	}
	address.Fragment = extract.Route(address.Fragment)
	if address.Host == f.home.Host && address.Scheme == f.home.Scheme {
		address.User = f.home.User
	}
	next := stop{address: address, identity: identity(address), depth: depth, round: f.shapes[shape(address)] / sameShape}
	f.shapes[shape(address)]++
	folder := f.home.Path
	if strings.Contains(path.Base(folder), ".") && !strings.HasSuffix(folder, "/") {
		folder = path.Dir(folder)
	}
	if !strings.HasPrefix(address.Path+"/", strings.TrimSuffix(folder, "/")+"/") {
		next.outside = 1
	}
	f.stops = append(f.stops, next)
}

// take removes the best stop, and the earliest of equal ones.
func (f *frontier) take() stop {
	best := slices.MinFunc(f.stops, func(a, b stop) int { return cmp.Or(a.outside-b.outside, a.round-b.round, a.depth-b.depth) })
	f.stops = slices.DeleteFunc(f.stops, func(s stop) bool { return s == best })
	return best
}

// identity is the same for the spellings of one page.
func identity(address *url.URL) string {
	query, err := url.ParseQuery(address.RawQuery)
	if err != nil {
		// It has dropped the pairs that hold a semicolon.
		query = url.Values{"": {address.RawQuery}}
	}
	for name := range query {
		if lower := strings.ToLower(name); strings.HasPrefix(lower, "utm_") ||
			slices.Contains([]string{"fbclid", "gclid", "phpsessid", "jsessionid", "sessionid", "replytocom"}, lower) {
			query.Del(name)
		}
	}
	folder, _, _ := strings.Cut(address.Path, ";jsessionid=")
	if base := path.Base(folder); base == "index.html" || base == "index.htm" {
		folder = path.Dir(folder)
	}
	return path.Clean("/"+folder) + "?" + query.Encode() + "#" + strings.Trim(extract.Route(address.Fragment), "!/")
}

// shape is an address without its numbers and the values of its query.
func shape(address *url.URL) string {
	names := slices.Sorted(maps.Keys(address.Query()))
	return strings.Join(strings.FieldsFunc(address.Path+address.Fragment, unicode.IsDigit), "") + "?" + strings.Join(names, "&")
}

func mayBePage(address *url.URL) bool {
	route, _, _ := strings.Cut(strings.TrimLeft(extract.Route(address.Fragment), "!/"), "?")
	segments := strings.Split(strings.Trim(strings.ToLower(address.Path+"/"+route), "/"), "/")
	repeats := map[string]int{}
	for _, segment := range segments {
		// A relative link on a server that answers to any path makes /a/b/a/b/a/b.
		if repeats[segment]++; repeats[segment] > 2 && strings.ContainsFunc(segment, unicode.IsLetter) ||
			slices.Contains([]string{"logout", "signout", "sign-out", "log-out", "unsubscribe"}, segment) {
			return false
		}
	}
	const files = " .png .jpg .jpeg .gif .webp .avif .svg .ico .css .js .map .woff .woff2 .ttf .mp3 .mp4 .wav .ogg .webm .mov" +
		" .zip .gz .tgz .bz2 .xz .zst .7z .tar .exe .msi .dmg .deb .rpm .iso .jar .whl .apk .rss .atom "
	return !strings.Contains(files, " "+path.Ext(segments[len(segments)-1])+" ") || strings.HasSuffix(address.Path, "/")
}
