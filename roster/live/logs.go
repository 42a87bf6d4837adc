package live

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rollcall/rollcall/roster/internal/secret"
)

const tailSize = 64 << 10

// A tail keeps the end of a server's log. It is safe for concurrent use.
type tail struct {
	// flood is called if there is too much.
	flood func(error)

	mu      sync.Mutex
	text    []byte
	written int64
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.written += int64(len(p))
	if t.written > maxOutput {
		t.flood(errFlood)
	}
	t.text = append(t.text, p...)
	if len(t.text) > 2*tailSize {
		t.text = append(t.text[:0], t.text[len(t.text)-tailSize:]...)
	}
	return len(p), nil
}

func (t *tail) addLine(line []byte) {
	_, _ = t.Write(line) // it never fails
	_, _ = t.Write([]byte{'\n'})
}

// String returns the text without its colours.
func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.TrimSpace(regexp.MustCompile(`\x1b\[[\d;]*m`).ReplaceAllString(string(t.text), ""))
}

// lastLines cuts a log that has been masked, so that no part of a secret escapes.
// Stack traces and usage texts would crowd out the cause. So it leaves out the
// frames, and keeps the last error among the lines that it cuts.
func lastLines(log string) string {
	const mostLines, mostBytes, longestLine = 20, 2000, 500
	var (
		frame   = regexp.MustCompile(`(?m)^(\s+at \S.*|\t/\S+\.go:\d+.*|[\s|]+File ".*", line \d+.*(\n[\s|]* {4}\S.*)*)(\n|\z)`)
		failure = regexp.MustCompile(`(?i)^(\S*(error|exception)|panic|fatal)\b`)
	)
	lines := strings.Split(cmp.Or(strings.TrimSpace(frame.ReplaceAllString(log, "")), log), "\n")
	for i, line := range lines {
		lines[i] = shorten(strings.TrimRight(line, "\r"), longestLine)
	}
	first := len(lines)
	for size := 0; first > max(0, len(lines)-mostLines) && size < mostBytes; size += len(lines[first]) {
		first--
	}
	kept := lines[first:]
	if !slices.ContainsFunc(kept, failure.MatchString) {
		for _, line := range slices.Backward(lines[:first]) {
			if failure.MatchString(line) {
				kept = append([]string{line, "…"}, kept[max(0, len(kept)-mostLines/4):]...)
				break
			}
		}
	}
	return strings.Join(kept, "\n")
}

func shorten(text string, most int) string {
	if len(text) > most {
		text = text[:most] + "…"
	}
	return strings.ToValidUTF8(text, "")
}

// adviceFor says what a server that failed may need, going by its log. env holds
// the NAME=value pairs that it had.
func adviceFor(log string, env []string) string {
	if names := wantedVariables(log, env); len(names) > 0 {
		return "it seems to need a setting; try --env " + strings.Join(names, "=VALUE --env ") + "=VALUE (a dummy often does)"
	}
	general := "if it needs a key or a setting, give one with --env NAME=value (a dummy often does); " +
		"if it needs arguments, give them after --; it has no network"
	if regexp.MustCompile(`(?i)no such file|ENOENT|kubeconfig|file not found|config(uration)? file`).MatchString(log) {
		return "if it needs a file, give one with --mount FILE:PATH; " + general
	}
	return general
}

// wantedVariables returns the unset variables that a log names in a complaint.
func wantedVariables(log string, env []string) []string {
	const most = 4
	var (
		complaint = regexp.MustCompile(`(?i)requir|missing|not (set|found|defined|provided|configured|present)|unset|undefined|must|please|provide|` +
			`\bset\b|\bconfigure\b|need|empty|\bno\b|KeyError|env(ironment)? var`)
		variable = regexp.MustCompile(`(\$\{)?\b[A-Z][A-Z\d]*(?:_[A-Z\d]+)+\b|(?:variable:?|env var|KeyError:) ['"\x60]?([A-Z]{3,})\b`)
		// pydantic-settings names a field, whose variable is the same in capitals.
		pydantic = regexp.MustCompile(`(?m)^(\w+)\n\s+Field required`)
		notOne   = regexp.MustCompile(`^(\$\{|ERR_|MODULE_NOT|SSL_|EAI_)`)
	)
	var named []string
	for _, match := range pydantic.FindAllStringSubmatch(log, -1) {
		named = append(named, strings.ToUpper(match[1]))
	}
	inList := false
	for line := range strings.Lines(log) {
		complains := complaint.MatchString(line)
		inList = inList && strings.ContainsAny(line[:1], " \t-*")
		if complains || inList {
			for _, match := range variable.FindAllStringSubmatch(line, -1) {
				named = append(named, cmp.Or(match[2], match[0]))
			}
		}
		// A complaint that ends in a colon goes on in the lines that are indented.
		inList = inList || complains && strings.HasSuffix(strings.TrimSpace(line), ":")
	}
	set := map[string]bool{}
	for _, v := range secret.FromEnv(env) {
		set[v.Name] = v.Text != ""
	}
	var wanted []string
	for _, name := range named {
		if !set[name] && !notOne.MatchString(name) && !slices.Contains(wanted, name) && len(wanted) < most {
			wanted = append(wanted, name)
		}
	}
	return wanted
}
