// Package share keeps one visible browser window for each checkout, which the owner and the agent drive together.
//
// A window is signed in as one of the project's identities. Each identity's sign-in lies in oa's home, out of
// reach of git, the agent's tools and its commands, and is saved as it changes, so that no ending of the window
// loses it. Nothing here prints or logs a cookie's value or a phone's link.
package share
