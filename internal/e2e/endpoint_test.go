//go:build linux

package e2e

import (
	"strings"
	"testing"
)

func TestTwoEndpointsOnOneHostBothStay(t *testing.T) {
	w := newWorld(t)
	name := strings.NewReplacer("http://", "", ".", "-", ":", "-").Replace(w.model.URL)
	w.oa("config", "set", "endpoints."+name+".url", w.model.URL+"/other")
	w.holds(w.oa("/endpoint", w.model.URL), `"`+name+`-2"`)
	w.holds(w.oa("/endpoint"), name+"  "+w.model.URL+"/other")
}
