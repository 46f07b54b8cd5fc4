package noreply

import "testing"

func TestNoReplyInItsSpellings(t *testing.T) {
	for _, answer := range []string{
		" \n", "no_reply", "NO REPLY.", "noreply", "No-Reply", `no\_reply`, "**no_reply**", "“no_reply”", "{no_reply}", "<no_reply/>", "no_reply 🙂",
		"```text\nno_reply\n```", "no_reply\n\n(This was not meant for me.)", "no_reply (just chatter)", "no_reply\nno_reply",
	} {
		if got := Without(answer); got != "" {
			t.Errorf("%q is sent as %q", answer, got)
		}
	}
	for answer, want := range map[string]string{
		"👍": "👍", "Нет, no reply": "Нет, no reply", "Write to no_reply@example.com": "Write to no_reply@example.com", "(Yes.)": "(Yes.)",
		"No reply\nis what she got.": "No reply\nis what she got.", "no_reply means silence.": "no_reply means silence.",
		"Use:\n```\nno_reply\n```": "Use:\n```\nno_reply\n```", "It is 5 km.\n\nNO_REPLY": "It is 5 km.", "no_reply\nBob: it is 5 km.": "Bob: it is 5 km.",
	} {
		if got := Without(answer); got != want {
			t.Errorf("%q is sent as %q, want %q", answer, got, want)
		}
	}
}
