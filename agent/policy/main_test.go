package policy_test

import (
	"testing"

	"github.com/oa/oa/internal/testkit/property"
)

func TestMain(m *testing.M) { property.Main(m) }
