package daemon

import "github.com/oa/oa/browser"

func (f *features) addBrowser() {
	f.browser = new(browser.Service)
	f.all = append(f.all, f.browser.Feature())
	f.addShare()
	f.browser.Shared = f.share.Lend
}
