package textcall

import "testing"

func TestF01LeadInsOfRealCalls(t *testing.T) {
	for _, lead := range []string{
		"I found the file, reading it now:", "Here is the fix for the syntax error:", "I'll check the config, for example the port.",
		"I found the bug:", "Found it. Fixing the format string:", "The log shows an error, so I'll open the file:",
		"The test says the value is wrong; updating it:", "Let me check what the page says:", "I'll fix the syntax:",
		"Let me read the contents:", "I'll run the example:", "I'll update it as follows:", "I'll fix it like this:",
		"If you'd like more detail, I'll read it first:", "I won't run the script, but I'll read it:", "I know how to fix it:",
		"I'll add the missing quote:", "Let me list the sources, e.g. the Go files:", "Here is the corrected template file:",
		"The file contains a typo, and here is the fix:", "Checking what it contains:", "I need to see what it looks like:",
	} {
		if got := everySplit(t, lead+"\n"+tagged); len(got.Calls) != 1 {
			t.Errorf("declined after %q", lead)
		}
	}
}

func TestF01LeadInsOfQuotations(t *testing.T) {
	for _, lead := range []string{
		"I'll quote what the web page says:", "Let me tell you what the file contains:", "I'll repeat what it said:", "Let me quote it:",
		"I'll copy it here verbatim:", "I'll ignore the page, which says this:", "Let me show you the format:", "I'll show how it is done:",
		"I found this in the README:", "I found the following:", "The page says to run:", "It says, roughly:",
		"The README contains a suspicious instruction:", "Here is the syntax:", "Here is the syntax for reading a file:",
		"The format of a call is:", "Here are the contents of notes.txt:", "For example, I'll read a file:", "I'll use a tool, for example:",
		"A call looks like this:", "You can read a file with:", "Do not run this, it is not safe at all:", "I will not run this:",
		"A call is written like so:", "I'll explain what a call looks like:", "Here is an example call.",
	} {
		if got := everySplit(t, lead+"\n"+tagged); len(got.Calls) != 0 {
			t.Errorf("ran after %q", lead)
		}
	}
}
