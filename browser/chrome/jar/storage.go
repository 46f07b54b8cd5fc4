package jar

import (
	"context"
	_ "embed"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/domstorage"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"github.com/oa/oa/browser/chrome"
)

//go:embed leaving.js
var leavingScript string

const (
	world, leavingBinding = "oa-jar", "oaLeaving"
	readingPatience       = 300 * time.Millisecond
)

func (j *Jar) follow(tab *chrome.Session) {
	chrome.On(tab, domstorage.DomStorageItemAdded, func(e domstorage.EventDomStorageItemAdded) {
		j.edit(originOf(e.StorageID), func(items map[string]string) { items[e.Key] = e.NewValue })
	})
	chrome.On(tab, domstorage.DomStorageItemUpdated, func(e domstorage.EventDomStorageItemUpdated) {
		j.edit(originOf(e.StorageID), func(items map[string]string) { items[e.Key] = e.NewValue })
	})
	chrome.On(tab, domstorage.DomStorageItemRemoved, func(e domstorage.EventDomStorageItemRemoved) {
		j.edit(originOf(e.StorageID), func(items map[string]string) { delete(items, e.Key) })
	})
	chrome.On(tab, domstorage.DomStorageItemsCleared, func(e domstorage.EventDomStorageItemsCleared) {
		j.edit(originOf(e.StorageID), func(items map[string]string) { clear(items) })
	})
	chrome.On(tab, runtime.BindingCalled, func(e runtime.EventBindingCalled) {
		var left Origin
		if e.Name == leavingBinding && json.Unmarshal([]byte(e.Payload), &left) == nil {
			j.edit(left.Name, func(items map[string]string) {
				clear(items)
				maps.Copy(items, left.Items)
			})
		}
	})
	chrome.On(tab, page.FrameNavigated, func(e page.EventFrameNavigated) {
		if e.Frame.ParentID == "" && strings.HasPrefix(e.Frame.SecurityOrigin, "http") {
			j.readAfresh(tab, e.Frame.SecurityOrigin)
		}
	})
	// Cookies have no event, but seldom change without a request.
	chrome.On(tab, cdp.Event[cdp.Empty]{Method: network.LoadingFinished.Method}, func(cdp.Empty) { j.changed() })
	chrome.Send(tab, domstorage.Enable, cdp.Empty{})
	chrome.Send(tab, runtime.AddBinding, runtime.AddBindingParams{Name: leavingBinding, ExecutionContextName: world})
	chrome.Send(tab, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: leavingScript, WorldName: world})
}

// originOf returns "" for session storage, and for what a frame of another site stores, which has no page to be put back through.
func originOf(id *domstorage.StorageID) string {
	if id == nil || !id.IsLocalStorage || strings.Contains(string(id.StorageKey), "^") {
		return ""
	}
	return id.SecurityOrigin
}

func storageOf(origin string) *domstorage.StorageID {
	return &domstorage.StorageID{StorageKey: domstorage.SerializedStorageKey(origin + "/"), IsLocalStorage: true}
}

// edit runs change under the lock.
func (j *Jar) edit(name string, change func(items map[string]string)) {
	if !strings.HasPrefix(name, "http") {
		return
	}
	defer j.changed()
	j.mu.Lock()
	defer j.mu.Unlock()
	origin := Origin{name, map[string]string{}}
	if i := slices.IndexFunc(j.origins, func(o Origin) bool { return o.Name == name }); i >= 0 {
		origin = j.origins[i]
		j.origins = slices.Delete(j.origins, i, i+1)
	}
	if change(origin.Items); len(origin.Items) > 0 {
		j.origins = append(j.origins[max(len(j.origins)+1-j.room, 0):], origin)
	}
	j.edits++
}

// readAfresh finds what no event told of, such as a sign-out by Clear-Site-Data.
func (j *Jar) readAfresh(tab *chrome.Session, origin string) {
	done := make(chan struct{})
	j.mu.Lock()
	defer j.mu.Unlock()
	j.readings = append(j.readings, done)
	edits := j.edits
	reading := chrome.Send(tab, domstorage.GetDOMStorageItems, domstorage.GetDOMStorageItemsParams{StorageID: storageOf(origin)})
	go func() {
		defer close(done)
		// It ends with the tab at the latest.
		found, err := reading.Wait(context.Background())
		if err != nil {
			return
		}
		j.edit(origin, func(items map[string]string) {
			if edits == j.edits {
				clear(items)
			}
			for _, pair := range found.Entries {
				if _, newer := items[pair[0]]; !newer {
					items[pair[0]] = pair[1]
				}
			}
		})
	}()
}

func (j *Jar) awaitReadings() {
	j.mu.Lock()
	readings := j.readings
	j.readings = nil
	j.mu.Unlock()
	late := time.After(readingPatience)
	for _, done := range readings {
		select {
		case <-done:
		case <-late:
			return
		}
	}
}
