package daemon

import "github.com/oa/oa/browser"

func (f *features) addBrowser() { f.browser = new(browser.Service) }
