package awake

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/oa/oa/desktop/session/bustest"
	"github.com/oa/oa/internal/testkit/logind"
)

func TestSuppliedByMains(t *testing.T) {
	for supplies, want := range map[string]bool{
		"": true,
		"AC/type=Mains AC/online=1 BAT/type=Battery BAT/status=Discharging":                            true,
		"AC/type=Mains AC/online=0 BAT/type=Battery BAT/status=Unknown":                                false,
		"AC/type=Mains AC/online=0 BAT/type=Battery usb/type=USB usb/online=1":                         true,
		"AC/type=Mains AC/online=0 BAT/type=Battery BAT/present=0":                                     true,
		"mouse/type=Battery mouse/scope=Device mouse/status=Discharging mouse/online=1":                true,
		"mouse/type=Battery mouse/scope=Device mouse/online=1 BAT/type=Battery BAT/status=Discharging": false,
		"BAT/type=Battery BAT/status=Full":                                                             true,
		"ups/type=UPS ups/status=Discharging":                                                          false,
	} {
		dir := t.TempDir()
		for entry := range strings.FieldsSeq(supplies) {
			name, value, _ := strings.Cut(entry, "=")
			_ = os.MkdirAll(filepath.Join(dir, filepath.Dir(name)), 0o700)
			if err := os.WriteFile(filepath.Join(dir, name), []byte(value+"\n"), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if got := suppliedByMains(dir); got != want {
			t.Errorf("%q: on mains = %v", supplies, got)
		}
	}
}

func TestLogindHoldsUntilTheRelease(t *testing.T) {
	for granted, weak := range map[string]bool{"sleep": false, "idle": true} {
		bus := bustest.Start(t)
		t.Setenv("DBUS_SYSTEM_BUS_ADDRESS", bus.Address)
		if _, err := Try(t.Context()); err == nil {
			t.Error("a hold was had with no logind")
		}
		manager := logind.Serve(t, bus.Own(logind.Name), granted)
		held, err := take(t.Context())
		if err != nil || (held.caveat != "") != weak || !manager.Held() {
			t.Fatalf("where %s is granted: %q, %v, held = %v", granted, held.caveat, err, manager.Held())
		}
		held.release()
		manager.AwaitRelease()
	}
}
