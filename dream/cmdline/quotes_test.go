package cmdline

import "testing"

func TestACommandIsTakenAsItIs(t *testing.T) {
	for line, want := range map[string][2]string{
		`"fix it" --completion "grep -q 'a  b' f" --timeout 1`:       {"fix it", "grep -q 'a  b' f"},
		`--completion="test \"$(x)\" = 1" don't break it`:            {"don't break it", `test "$(x)" = 1`},
		`'add --timeout' --completion "grep "a b" f"`:                {"add --timeout", `grep "a b" f`},
		`fix it --completion cargo test --release --timeout 5`:       {"fix it", "cargo test --release"},
		`“fix it” --completion “grep -E '\d+' f”`:                    {"fix it", `grep -E '\d+' f`},
		`'don't stop' --completion "pytest --timeout 5" --timeout 2`: {"don't stop", "pytest --timeout 5"},
	} {
		if a, err := Parse(line, "completion", "timeout"); err != nil || a.Text != want[0] || a.Options["completion"] != want[1] {
			t.Errorf("%s gives %+v, %v", line, a, err)
		}
	}
}

func TestASwitchIsNotTurnedOnByAValue(t *testing.T) {
	if a, err := Parse("fix it --web=false", "web"); err == nil {
		t.Errorf("it gives %+v", a)
	}
}
