package search

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/oa/oa/browser/web/visit"
	"github.com/oa/oa/internal/netenv"
)

const maxRedirects = 3

// A call is one query to one provider.
type call struct {
	Query
	ctx       context.Context
	guard     *netenv.Guard
	address   *url.URL
	key       string
	variables []string
}

// A blockError means that the provider is there, and turns this machine away.
type blockError struct {
	how        string
	retryAfter time.Duration
}

func (e *blockError) Error() string { return "blocked the search (" + e.how + ")" }

var errNotUnderstood = errors.New("answered with something that is no list of results")

// send posts the body, or gets the address if there is none. A request with a key follows no redirect.
func (c call) send(address *url.URL, header http.Header, body string) (*visit.Reply, error) {
	var previous *http.Response
	for range maxRedirects + 1 {
		method := http.MethodGet
		if body != "" {
			method = http.MethodPost
		}
		request, err := http.NewRequestWithContext(c.ctx, method, address.String(), strings.NewReader(body))
		if err != nil {
			return nil, err
		}
		request.Header, request.Response = header, previous
		reply, err := visit.Do(c.guard, nil, request)
		switch {
		case err != nil:
			return nil, fmt.Errorf("could not be reached: %w", err)
		case reply.Cut != nil:
			return nil, fmt.Errorf("gave half an answer: %w", reply.Cut)
		case reply.Redirect() == nil:
			return reply, nil
		case c.key != "":
			return nil, fmt.Errorf("redirects to %s, where its key is not sent", reply.Redirect().Host)
		}
		if reply.StatusCode != http.StatusTemporaryRedirect && reply.StatusCode != http.StatusPermanentRedirect {
			body = ""
		}
		address, previous = reply.Redirect(), reply.Response
	}
	return nil, errors.New("redirects without end")
}

// withQuery adds pairs of names and values to an address, but for those whose value is empty.
func withQuery(address *url.URL, pairs ...string) *url.URL {
	values := address.Query()
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			values.Set(pairs[i], pairs[i+1])
		}
	}
	with := *address
	with.RawQuery = values.Encode()
	return &with
}

// refusal explains a status other than success. It quotes nothing, since a reply may repeat the key.
func (c call) refusal(reply *visit.Reply) error {
	switch status := reply.StatusCode; {
	case status/100 == 2:
		return nil
	case status == http.StatusTooManyRequests:
		return &blockError{"too many requests", reply.RetryAfter()}
	case c.key == "" && (status == http.StatusForbidden || status == http.StatusTeapot):
		return &blockError{reply.Code(), reply.RetryAfter()}
	case c.key == "":
	case status == http.StatusPaymentRequired, status == 432, status == 433:
		return &blockError{"the key's allowance is used up", reply.RetryAfter()}
	case status == http.StatusUnauthorized, status == http.StatusForbidden, strings.Contains(string(reply.Data), "SUBSCRIPTION_TOKEN_INVALID"):
		return fmt.Errorf("refused the key (%s); check %s", reply.Code(), c.variables[0])
	}
	return fmt.Errorf("answered %s", reply.Code())
}
