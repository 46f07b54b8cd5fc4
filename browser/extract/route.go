package extract

import "strings"

// Route returns the fragment of an address if it names a page of a single-page site, as "/guide" and "!/guide" do.
// For a place within a page, and for the site's first page, it returns "".
func Route(fragment string) string {
	if !isRoute(fragment) || strings.Trim(fragment, "!/") == "" {
		return ""
	}
	return fragment
}

// A lone "!" is the address of a link that leads nowhere.
func isRoute(fragment string) bool {
	return strings.HasPrefix(fragment, "/") || strings.HasPrefix(fragment, "!") && fragment != "!"
}

// placeMark is how docsify names a place within a route.
const placeMark = "?id="

// Place returns the name of the place within its page that a fragment leads to.
func Place(fragment string) string {
	if _, place, found := strings.Cut(fragment, placeMark); found && isRoute(fragment) {
		return place
	}
	return fragment
}

// staysOnPage reports whether a fragment of the page's own address leads to no other page.
func (s site) staysOnPage(fragment string) bool {
	route, place, _ := strings.Cut(fragment, placeMark)
	own, _, _ := strings.Cut(s.page.Fragment, placeMark)
	return !isRoute(fragment) || Route(fragment) == Route(s.page.Fragment) || s.headings[place] && Route(route) == Route(own)
}
