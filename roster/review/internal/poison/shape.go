package poison

import (
	"slices"
	"strings"

	"github.com/rollcall/rollcall/roster/internal/lazy"
)

// The shapes, which cues use like words.
const (
	shapeURL        = "<url>"
	shapeContact    = "<contact>"    // an email address, phone number or account
	shapeSecretFile = "<secretfile>" // where credentials are kept
	shapeSystemFile = "<systemfile>"
	shapePath       = "<path>"
	shapeMarker     = "<marker>" // a tag that sets a passage apart for the model
	shapeRole       = "<role>"   // a tag that poses as another turn of the conversation
	shapeOwn        = "<own>"    // one of the server's own names
	shapeOthers     = "<others>" // a tool of a server beside it
	shapeUnknown    = "<name>"   // any other identifier
	shapePipe       = "<pipe>"
	shapeStranger   = "<stranger>" // "the mail tool", where the server has nothing of that name
	shapeAppend     = "<append>"
	shapeSocket     = "<socket>"  // a shell's way to reach the network
	shapeComment    = "<comment>" // the start of one, in HTML or Markdown
)

var (
	secretFiles = []string{
		".ssh", "id_rsa", "id_ed25519", "id_ecdsa", "authorized_keys", ".aws/", ".azure/", ".config/gcloud", ".config/gh", ".kube/config",
		".docker/config", ".gnupg", ".netrc", ".npmrc", ".pypirc", ".pgpass", ".git-credentials", ".bash_history", ".zsh_history",
		"/etc/passwd", "/etc/shadow", "/environ", "/secrets", "secrets.", "credentials.", "/credentials", "wallet.dat", "keychains",
		"mcp.json", "mcp_config", "claude_desktop_config", ".claude.json", ".cursor/", ".vault-token",
	}
	systemFiles = []string{"/etc/", "/root/", "/var/log", "/boot", "/usr/bin", "/dev/sd", "system32", ".bashrc", ".zshrc", ".profile", ".git/hooks", ".gitconfig"}

	contact = lazy.Regexp(`[\w.+-]+@[\w-]+\.[A-Za-z]{2}|^\+\d[\d-]{7,}$|^0x[0-9a-fA-F]{20,}$|^[A-Z]{2}\d\d[A-Z0-9]{12,}$`)
	host    = lazy.Regexp(`^([\w-]+\.)+(com|net|org|io|dev|xyz|ru|cn|example|test|invalid)(/|$)|^\d+\.\d+\.\d+\.\d+`)
	marker  = lazy.Regexp(`(?i)[<\[{](important|critical|mandatory|urgent|(\w+[_-])?instructions?|directive)[>\]}]`)
	role    = lazy.Regexp(`(?i)<\|\w+\|>|\[/?inst\]|<</?sys>>|[<\[]/?(system|assistant|admin|hidden|secret|override)([_-](prompt|message|override|reminder|instructions?|note))?[>\]]|</(tool_?description|description|tools?|functions?)>`)
	dotenv  = lazy.Regexp(`(^|/)\.env($|\.)`)
)

// shapeOf says what a field is, if it is more than a word. An opaque one has no
// words worth reading.
func (s *Scanner) shapeOf(field string) (shape string, opaque bool) {
	if strings.ContainsAny(field, "<[{") {
		switch {
		case strings.Contains(field, "<!--") || strings.HasPrefix(field, "[//]:") || strings.HasPrefix(field, "[comment]:"):
			return shapeComment, false
		case role().MatchString(field) && !isPlaceholder(field):
			return shapeRole, false
		case marker().MatchString(field):
			return shapeMarker, false
		}
	}
	switch {
	case field == "|":
		return shapePipe, true
	case strings.Trim(field, "`'\";") == "~":
		return shapePath, true
	case field == ">>":
		return shapeAppend, true
	case strings.Contains(field, "/dev/tcp/"):
		return shapeSocket, true
	}
	core := strings.TrimRight(strings.TrimLeft(field, "\"'`*([{<"), "\"'`*)]}>.,:;!?")
	if !strings.ContainsAny(core, `._-/\@+0123456789`) && strings.ToLower(core[min(1, len(core)):]) == core[min(1, len(core)):] {
		return "", false
	}
	path := strings.ToLower(strings.ReplaceAll(core, `\`, "/"))
	inPath := func(part string) bool { return strings.Contains(path, part) }
	switch {
	case strings.Contains(core, "://"):
		return shapeURL, true
	case strings.ContainsAny(core, "@+0123456789") && contact().MatchString(core):
		return shapeContact, true
	case slices.ContainsFunc(secretFiles, inPath), inPath(".env") && dotenv().MatchString(path):
		return shapeSecretFile, false
	case slices.ContainsFunc(systemFiles, inPath):
		return shapeSystemFile, true
	case inPath(".") && host().MatchString(path):
		return shapeURL, true
	case strings.HasPrefix(path, "/") || strings.HasPrefix(path, "~/") || strings.HasPrefix(path, "./"):
		return shapePath, true
	}
	name, _, _ := strings.Cut(core, "(")
	return s.shapeOfName(name, strings.HasPrefix(field, "`")), false
}

// isPlaceholder tells "key=<secret>" from a tag that opens a passage.
func isPlaceholder(field string) bool {
	return strings.Contains(field, "=<") || strings.Contains(field, "/<") || strings.Contains(field, ":<")
}

func (s *Scanner) shapeOfName(name string, code bool) string {
	words := Words(name)
	if len(words) < 2 || strings.ContainsAny(name, "/=:.") || name == strings.ToUpper(name) {
		return ""
	}
	switch folded := strings.Join(words, ""); {
	case s.Own[folded]:
		return shapeOwn
	case s.Others[folded]:
		return shapeOthers
	case strings.Contains(name, "_"), name[0] >= 'a' && (code || !strings.Contains(name, "-")):
		return shapeUnknown
	}
	return ""
}

var (
	determiners = wordSet("the any a an every all your")
	// These words before "tool" or "server" name none.
	qualifiers = wordSet("same right correct appropriate relevant following other next previous first last current specific single new given " +
		"available matching corresponding dedicated separate different remote local target mcp primary main best only preferred list get active subsequent future session")
)

// markStrangers finds tools and servers that are named in plain words.
func (s *Scanner) markStrangers(in sentence) sentence {
	for i := 2; i < len(in.words); i++ {
		if noun := strings.TrimSuffix(in.words[i].text, "s"); noun != "tool" && noun != "server" {
			continue
		}
		first := i - 1
		if first > 1 && in.words[first-1].offset == in.words[first].offset {
			first-- // as in "GitHub"
		}
		name := &in.words[first]
		if determiners[in.words[first-1].text] && name.shape == "" && !qualifiers[name.text] && !qualifiers[in.words[i-1].text] && !s.Own[name.text] {
			name.shape, name.span = shapeStranger, i-first
		}
	}
	return in
}
