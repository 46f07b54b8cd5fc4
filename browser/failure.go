package browser

import (
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"syscall"

	"github.com/oa/oa/internal/netenv"
)

// explainFailure puts the cause in the place of Chrome's error, which for a dropped connection is always the same.
func explainFailure(err error, failures []failure) error {
	if len(failures) == 0 || !blamesProxy(err.Error()) {
		return err
	}
	return failures[len(failures)-1]
}

func blamesProxy(text string) bool {
	return slices.ContainsFunc([]string{"ERR_EMPTY_RESPONSE", "ERR_TUNNEL_CONNECTION_FAILED", "ERR_CONNECTION_", "ERR_FAILED"}, func(code string) bool {
		return strings.Contains(text, code)
	})
}

func (f failure) Unwrap() error { return f.err }

func (f failure) Error() string {
	lookup, unknown := errors.AsType[*net.DNSError](f.err)
	switch {
	case f.refused():
		return f.err.Error()
	case unknown && lookup.IsNotFound:
		return fmt.Sprintf("there is no host named %s; check the address", lookup.Name)
	case unknown:
		return fmt.Sprintf("the name %s could not be looked up; the network may be down", lookup.Name)
	case errors.Is(f.err, syscall.ECONNREFUSED):
		return fmt.Sprintf("nothing listens at %s (connection refused); check the port, or start the server", f.host)
	}
	return fmt.Sprintf("%s could not be reached: %v", f.host, f.err)
}

// refused reports whether oa was the one to say no.
func (f failure) refused() bool {
	_, private := errors.AsType[*netenv.PrivateError](f.err)
	return private || errors.Is(f.err, errSealed)
}
