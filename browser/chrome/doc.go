// Package chrome starts Chrome and speaks the DevTools protocol with it, over a
// pipe and never a port. The browser dies with the process that started it.
//
// A Browser holds Contexts, which share no cookies or storage. A Context hands
// out a Session for each of its tabs, and a tab one for each frame or worker
// that it attaches to. Commands and events are those of cdproto:
//
//	tab, err := c.NewTab(ctx)
//	chrome.On(tab, page.LoadEventFired, func(page.EventLoadEventFired) { … })
//	result, err := cdp.Call(ctx, tab, page.Navigate, page.NavigateParams{URL: address})
//
// Handlers run one at a time, in the order of Chrome's messages, so a call
// returns only after the events that came before its reply were handled. A
// handler must therefore not block: it may use Send, but not wait for a reply.
package chrome
