package daemon

// A jobDesk is the daemon as the scheduler meets it.
type jobDesk struct{ *daemon }
