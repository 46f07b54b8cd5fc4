package share

import (
	"cmp"
	"slices"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"

	"github.com/oa/oa/browser/chrome/jar"
)

// forJar leaves out what a window is not given.
func (s state) forJar() (j jar.State) {
	for _, c := range s.Cookies {
		param := &network.CookieParam{
			Name: c.Name, Value: c.Value, Domain: c.Domain, Path: c.Path, Secure: c.Secure, HTTPOnly: c.HTTPOnly,
			SameSite: network.CookieSameSite(c.SameSite), Expires: cdp.TimeSinceEpoch(max(c.Expires, 0)),
		}
		if c.PartitionKey != "" {
			param.PartitionKey = &network.CookiePartitionKey{TopLevelSite: c.PartitionKey, HasCrossSiteAncestor: c.CrossSite == nil || *c.CrossSite}
		}
		j.Cookies = append(j.Cookies, param)
	}
	// A file may name an origin twice.
	items := map[string]map[string]string{}
	for _, o := range s.Origins {
		if items[o.Origin] == nil {
			items[o.Origin] = map[string]string{}
			j.Origins = append(j.Origins, jar.Origin{Name: o.Origin, Items: items[o.Origin]})
		}
		for _, i := range o.LocalStorage {
			items[o.Origin][i.Name] = i.Value
		}
	}
	return j
}

// updated returns what the jar holds, with those parts of s that no window holds: lapsed cookies and IndexedDB.
func (s state) updated(j jar.State) (now state) {
	for _, c := range j.Cookies {
		kept := cookie{
			Name: c.Name, Value: c.Value, Domain: c.Domain, Path: c.Path, Secure: c.Secure, HTTPOnly: c.HTTPOnly,
			SameSite: string(c.SameSite), Expires: cmp.Or(float64(c.Expires), -1),
		}
		if c.PartitionKey != nil {
			kept.PartitionKey, kept.CrossSite = c.PartitionKey.TopLevelSite, &c.PartitionKey.HasCrossSiteAncestor
		}
		now.Cookies = append(now.Cookies, kept)
	}
	now.Cookies = withLapsed(now.Cookies, s.Cookies, time.Now())
	for _, o := range j.Origins {
		kept := origin{Origin: o.Name}
		for name, value := range o.Items {
			kept.LocalStorage = append(kept.LocalStorage, item{name, value})
		}
		now.Origins = append(now.Origins, kept)
	}
	for _, old := range s.Origins {
		if i := slices.IndexFunc(now.Origins, func(o origin) bool { return o.Origin == old.Origin }); i >= 0 {
			now.Origins[i].IndexedDB = old.IndexedDB
		} else if old.IndexedDB != nil {
			now.Origins = append(now.Origins, origin{Origin: old.Origin, IndexedDB: old.IndexedDB})
		}
	}
	return now
}
