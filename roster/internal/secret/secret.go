// Package secret decides what a secret is, and masks it.
//
// It answers in two ways. What a user hands to a server is secret unless it is
// plainly harmless: see [Masker] and [Placeholders]. Text that rollcall only
// comes across, such as a client config or an image's Env, is judged by its
// looks: see [Find].
package secret

import (
	"net/url"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/roster/internal/lazy"
)

// Redacted stands for a secret that has no name.
const Redacted = "[redacted]"

var (
	tokenShape = lazy.Regexp(`\b(gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{16,}|sk-[\w-]{20,}|[sr]k_(live|test)_\w{16,}|xox[abceprs]-[\w-]{10,}|` +
		`A[KS]IA[0-9A-Z]{16}|AIza[\w-]{30,}|(npm|hf|ntn|sbp|glsa|lin_api)_[A-Za-z0-9]{24,}\w*|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)|-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\S]*`)

	urlPassword = lazy.Regexp(`://[^/\s:@]*:(\S+)@`)
	// portAndPath is what urlPassword takes for a password in http://host:80/@scope.
	portAndPath  = lazy.Regexp(`^\d{1,5}/`)
	urlUser      = lazy.Regexp(`://([^/\s:@]+)(:x-oauth-basic|:)?@`)
	curlPassword = lazy.Regexp(`\bcurl\s[^|;&\n]*?(?:-[A-Za-z]*u|--user)[ =]["']?[^\s:]*:([^\s"']+)`)
	urlPath      = lazy.Regexp(`://[^/\s]*(/[^\s?#]*)`)
	// These match NAME=value and "Name": "value" within a longer text.
	pairName  = lazy.Regexp(`(\$?\{|/)?([A-Za-z][\w.-]*)["']?\s*[=:]\s*["']?`)
	pairValue = lazy.Regexp(`^(?i:bearer |basic |token )?[^\s"'&;,]+`)
	nameWord  = lazy.Regexp(`[A-Z]?[a-z]+|[A-Z]+`)

	reference = lazy.Regexp(`(?i)\$\{|\$\(|^\$\w+$|^\$env:|^%\w+%$|\{\{|\{(env|file):|^\{\w+\}$|^<.*>$|^\[.*\]$|^(op|vault|keychain|env|file|secret)://?|^(env|file):|` +
		`(^|[^a-z])(your|replace|placeholder|change[_-]?me|insert|redacted|todo)([^a-z]|$)|[_ -]here$|x{4}|\*{3}|\.{3}|…`)

	// location matches where a secret is kept, as opposed to the secret.
	location = lazy.Regexp(`(?i)^(~?/|\.\.?/|[a-z]:[\\/])[\w .\\/-]*$|^https?://|^--|\.(json|pem|key|p12)$`)
)

// IsName reports whether a variable, flag, header or field is named as a secret is.
func IsName(name string) bool {
	words := strings.Fields(strings.ToLower(strings.Join(nameWord().FindAllString(name, -1), " ")))
	if len(words) == 0 || words[0] == "no" || slices.Contains(words, "public") || slices.Contains(words, "publishable") {
		return false
	}
	last, before := words[len(words)-1], words[max(0, len(words)-2)]
	switch last {
	case "key":
		return !slices.Contains(strings.Fields("project primary partition sort cache space issue routing idempotency gpg"), before)
	case "pass", "pw", "pwd", "pat", "pin", "bearer", "jwt":
		return name != "PWD"
	}
	endings := strings.Fields("token secret password passwd passphrase passcode apikey accesskey privatekey secretkey credential credentials authorization cookie")
	return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(last, ending) })
}

// IsReference reports whether a value refers to a secret, as ${TOKEN} and
// {env:TOKEN} do, or is left to be filled in, as <token> is.
func IsReference(value string) bool {
	return reference().MatchString(value)
}

// IsToken reports whether text holds a credential whose issuer gives it a prefix.
func IsToken(text string) bool {
	return tokenShape().MatchString(text)
}

// Find returns what looks like a secret in the value of a setting, whose name
// may be empty. References are not secrets.
func Find(name, value string) []string {
	return slices.DeleteFunc(candidates(name, value), IsReference)
}

func candidates(name, value string) []string {
	found := tokenShape().FindAllString(value, -1)
	addNamed := func(name, value string) {
		value = withoutScheme(value)
		if value != "" && IsName(name) && !isSwitch(value) && !location().MatchString(value) {
			found = append(found, value)
		}
	}
	addNamed(name, value)
	for _, match := range urlPassword().FindAllStringSubmatch(value, -1) {
		if !portAndPath().MatchString(match[1]) {
			found = append(found, match[1])
		}
	}
	for _, match := range curlPassword().FindAllStringSubmatch(value, -1) {
		found = append(found, match[1])
	}
	for _, match := range urlUser().FindAllStringSubmatch(value, -1) {
		if len(match[1]) >= 8 && !isWords(match[1]) {
			found = append(found, match[1])
		}
	}
	for _, match := range urlPath().FindAllStringSubmatch(value, -1) {
		for segment := range strings.SplitSeq(match[1], "/") {
			// A long word in lower case is a name or a commit, not a key.
			if len(segment) >= 24 && segment != strings.ToLower(segment) && isOpaque(segment) {
				found = append(found, segment)
			}
		}
	}
	end := 0
	for _, at := range pairName().FindAllStringSubmatchIndex(value, -1) {
		inVariableOrPath, key := at[2] >= 0 && value[at[2]] != '{', value[at[4]:at[5]]
		if at[0] >= end && !inVariableOrPath && IsName(key) {
			text := pairValue().FindString(value[at[1]:])
			addNamed(key, text)
			end = at[1] + len(text)
		}
	}
	return found
}

// withoutScheme drops the word that an Authorization header starts with.
func withoutScheme(value string) string {
	scheme, rest, _ := strings.Cut(value, " ")
	if slices.Contains([]string{"bearer", "basic", "token"}, strings.ToLower(scheme)) {
		return strings.TrimSpace(rest)
	}
	return value
}

// Redact returns the value of a setting with [Redacted] for all that [Find] finds.
func Redact(name, value string) string {
	found := Find(name, value)
	if len(found) == 0 {
		return value
	}
	if slices.Contains(found, value) {
		return Redacted
	}
	m := newMasker()
	for _, text := range found {
		if len(text) >= shortest {
			m.put(text, entry{mask: Redacted, word: len(text) < shortestUnique})
			continue
		}
		for _, before := range []string{":", "=", ": ", `"`} {
			if spelled := before + text; len(spelled) >= keyLength {
				m.put(spelled, entry{mask: before + Redacted, word: true})
			}
		}
	}
	return m.Text(value)
}

// RedactEnv applies [Redact] to NAME=value pairs.
func RedactEnv(env []string) []string {
	redacted := slices.Clone(env)
	for i, pair := range env {
		if name, value, ok := strings.Cut(pair, "="); ok {
			redacted[i] = name + "=" + Redact(name, value)
		}
	}
	return redacted
}

// RedactArgs applies [Redact] to a command line, where a flag names the next argument.
func RedactArgs(args []string) []string {
	redacted := slices.Clone(args)
	for i, arg := range args {
		redacted[i] = Redact(flagBefore(args, i), arg)
	}
	return redacted
}

// RedactURL returns a URL without the parts that may hold credentials: its user,
// query and fragment, and a key in its path.
func RedactURL(rawURL string) string {
	u, err := url.Parse(rawURL)
	// A password with "/", "?" or "#" in it ends the host early.
	if err != nil || u.User == nil && urlPassword().MatchString(rawURL) && !strings.Contains(u.Path, "/@") {
		scheme, _, _ := strings.Cut(rawURL, "://")
		if !isWords(strings.ReplaceAll(scheme, "+", "-")) {
			return "the URL"
		}
		return scheme + "://…"
	}
	u.User, u.Fragment = nil, ""
	if u.RawQuery != "" {
		u.RawQuery = "…"
	}
	return Redact("", u.String())
}
