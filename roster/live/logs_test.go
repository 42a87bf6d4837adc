package live

import (
	"strings"
	"testing"
)

func TestWantedVariables(t *testing.T) {
	for log, want := range map[string]string{
		"Error: ACME_TOKEN environment variable is required":                    "ACME_TOKEN",
		"LOG_LEVEL=info\nPlease set ACME_URL and ACME_KEY":                      "ACME_URL ACME_KEY",
		"Missing settings:\n  - A_B\n  - C_D\nstopping with EXIT_CODE 1":        "A_B C_D",
		"    token = os.environ[name]\nKeyError: 'TOKEN'":                       "TOKEN",
		"1 validation error for Settings\nacme_key\n  Field required [missing]": "ACME_KEY",
		"ERR_MODULE_NOT_FOUND: package not found":                               "",
		"HAVE_IT must be longer than ${HAVE_IT}, or EMPTY_ONE be set":           "EMPTY_ONE",
	} {
		if got := strings.Join(wantedVariables(log, []string{"HAVE_IT=1", "EMPTY_ONE="}), " "); got != want {
			t.Errorf("%q: got %q, want %q", log, got, want)
		}
	}
}

func TestTheCauseIsNotCrowdedOut(t *testing.T) {
	for log, want := range map[string]string{
		"Error: no config\nUsage:" + strings.Repeat("\n  --flag", 30):                                           "Error: no config\n…" + strings.Repeat("\n  --flag", 5),
		"Error: no key\n" + strings.Repeat("    at f (/a.js:1:1)\n", 30) + "Node.js v20":                        "Error: no key\nNode.js v20",
		"Traceback:\n  File \"/a.py\", line 1, in f\n    g()\n    ^^^\n  File \"/b.py\", line 2\nKeyError: 'A'": "Traceback:\nKeyError: 'A'",
	} {
		if got := lastLines(log); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
