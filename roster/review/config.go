package review

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/ociread"
	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/extract"
	"github.com/rollcall/rollcall/roster/internal/clientconfig"
	"github.com/rollcall/rollcall/roster/internal/dockerrun"
	"github.com/rollcall/rollcall/roster/internal/document"
	"github.com/rollcall/rollcall/roster/internal/lazy"
	"github.com/rollcall/rollcall/roster/internal/secret"
)

// A Kind is a way of launching a server.
type Kind string

// The kinds of launch.
const (
	Image   Kind = "image"
	Package Kind = "package" // fetched and run by npx, uvx or the like
	Command Kind = "command"
	Remote  Kind = "remote"
)

// A Launch is one entry of a client config. Its JSON holds no secret.
type Launch struct {
	Name string `json:"-"`
	Kind Kind   `json:"kind"`
	// Target is the image, package, program or host, and nothing more of the entry.
	Target string `json:"target"`
	// Project is the folder that the entry is limited to, if any.
	Project  string        `json:"project,omitempty"`
	Disabled bool          `json:"disabled,omitempty"`
	Guarded  bool          `json:"guarded,omitempty"`
	Place    roster.Source `json:"place"`

	// Err says why the image of an entry cannot be told.
	Err error `json:"-"`
	// These say how the container is started. Any value may be a secret. Args and
	// Entrypoint are nil where the image's own apply.
	Platform, WorkingDir  string   `json:"-"`
	Env, Args, Entrypoint []string `json:"-"`

	// index is the entry's place among those of its file.
	index     int
	url, user string
	run       *dockerrun.Run
	guard     *clientconfig.Guard
	tools     clientconfig.Tools
	unpinned  []string
	strangers []string
	// cleartext holds the hosts that it reaches over plain HTTP.
	cleartext []string
	leaks     []leak
	secrets   *secret.Masker
}

// ReadConfig reads the entries of a client config: that of Claude, Cursor, VS
// Code, Zed, Codex, Goose, Continue, Amp, Vibe or a client that spells it alike.
func ReadConfig(path string) ([]*Launch, error) {
	root, err := document.Load(path)
	if err != nil {
		return nil, err
	}
	entries, ok := clientconfig.Entries(root)
	if !ok {
		return nil, &ociread.Error{
			Err:    fmt.Errorf("%s is not the config of an MCP client", path),
			Advice: "a config lists its servers under mcpServers, servers, context_servers, mcp_servers or extensions",
		}
	}
	launches := make([]*Launch, len(entries))
	for i, entry := range entries {
		launches[i] = newLaunch(path, entry)
		launches[i].index = i
	}
	return launches, nil
}

func newLaunch(path string, entry clientconfig.Entry) *Launch {
	l := &Launch{Name: entry.Name, Kind: Command, Project: entry.Project, Disabled: entry.Disabled, Place: roster.Source{Path: path, Line: entry.Line}}
	l.url, l.tools, l.guard, l.strangers = entry.URL, entry.Tools, entry.Guard(), entry.Strangers()
	l.Guarded = l.guard != nil

	commands, _ := entry.Commands() // Run reports the same error
	leaks, values := findSecrets(entry, commands)
	l.leaks, l.secrets = leaks, secret.NewMasker(values)
	run, err := entry.Run()
	switch {
	case err == nil:
		l.setRun(run, entry.Env, commands)
	case !errors.Is(err, dockerrun.ErrNotRun):
		l.Kind, l.Err = Image, err
	case entry.Command == nil && entry.URL != "":
		l.Kind, l.Target = Remote, l.reach(entry.URL)
	case l.Guarded && len(l.guard.Command) == 0:
		l.Kind = Remote
	case l.Guarded:
		commands, _ = clientconfig.Entry{Command: l.guard.Command}.Commands()
		fallthrough
	default:
		l.setCommand(commands)
	}
	return l
}

// reach notes that the entry connects to a URL, and returns its scheme and host.
// The rest is often a key.
func (l *Launch) reach(rawURL string) string {
	scheme, rest, found := strings.Cut(rawURL, "://")
	authority, _, _ := strings.Cut(strings.NewReplacer("?", "/", "#", "/").Replace(rest), "/")
	address, err := url.Parse(scheme + "://" + authority)
	if !found || err != nil || address.Host == "" {
		return ""
	}
	host := strings.ToLower(address.Hostname())
	ip, _ := netip.ParseAddr(host) // a name is no address
	local := ip.IsLoopback() || ip.IsUnspecified() || host == "localhost" || strings.HasSuffix(host, ".localhost") || host == "host.docker.internal"
	if (address.Scheme == "http" || address.Scheme == "ws") && !local {
		l.cleartext = append(l.cleartext, address.Host)
	}
	return address.Scheme + "://" + address.Host
}

// bridges relay stdio to the URL among their arguments.
var bridges = lazy.Regexp(`(^|/)(mcp-remote|mcp-proxy|supergateway)([@=]|$)`)

func (l *Launch) setCommand(commands [][]string) {
	for _, argv := range commands {
		switch spec, pinned := packageOf(argv); {
		case spec != "":
			l.Kind, l.Target = Package, l.shown(spec)
			if !pinned {
				l.unpinned = append(l.unpinned, l.Target)
			}
		case l.Kind == Command:
			l.Target = l.shown(programOf(argv))
		}
		if at := slices.IndexFunc(argv, bridges().MatchString); at >= 0 {
			for _, arg := range argv[at:] {
				l.reach(arg)
			}
		}
	}
}

// shown returns a package or a program without the secrets that it may hold.
func (l *Launch) shown(spec string) string {
	if at := urlStart().FindStringIndex(spec); at != nil {
		spec = spec[:at[0]] + secret.RedactURL(spec[at[0]:])
	}
	return l.secrets.Definition(spec)
}

var urlStart = lazy.Regexp(`[a-zA-Z][a-zA-Z\d+]*://`)

// programOf looks past the words of a shell that only lead up to the program.
func programOf(argv []string) string {
	at := slices.IndexFunc(argv, func(word string) bool {
		return !slices.Contains([]string{"exec", "env", "command"}, dockerrun.Program(word)) && !strings.Contains(word, "=") && !strings.HasPrefix(word, "-")
	})
	return dockerrun.Program(argv[max(at, 0)])
}

func (l *Launch) setRun(run *dockerrun.Run, env []clientconfig.Setting, commands [][]string) {
	l.Kind, l.run = Image, run
	ref, err := ociread.ParseReference(run.Image)
	switch {
	case strings.ContainsAny(run.Image, "$%{<"):
		l.Err = errors.New("its name holds a variable or a placeholder")
	case err != nil, secret.IsToken(run.Image), extract.KindOf(run.Image) != extract.Image: // a stray secret must not be sent to a registry
		l.Err = errors.New("its name is not an image reference")
	default:
		l.Target = ref.String()
	}
	l.Platform, _ = run.Value("platform")
	l.WorkingDir, _ = run.Value("workdir")
	l.user, _ = run.Value("user")
	if len(run.Args) > 0 {
		l.Args = run.Args
	}
	if entrypoint, given := run.Value("entrypoint"); given {
		l.Entrypoint = []string{}
		if entrypoint != "" {
			l.Entrypoint = []string{entrypoint}
		}
	}

	// Only the file speaks for the client's environment, never our own.
	outer := map[string]string{}
	for _, setting := range env {
		outer[setting.Name] = setting.Value
	}
	for _, argv := range commands {
		for i := 1; i < len(argv) && argv[0] == "env" && strings.Contains(argv[i], "="); i++ {
			name, value, _ := strings.Cut(argv[i], "=")
			outer[name] = value
		}
	}
	for _, variable := range run.Env() {
		if value, set := outer[variable.Name]; set || !variable.Inherited {
			if !variable.Inherited {
				value = variable.Value
			}
			l.Env = append(l.Env, variable.Name+"="+value)
		}
	}
}

func (s *subject) checkLaunch() {
	l := s.Launch
	if l == nil {
		return
	}
	for _, leak := range l.leaks {
		finding := s.add(secretInConfig, High, nil, "%s holds a secret; take it from the environment or the client's secret store", leak.where)
		finding.Config.Line = cmp.Or(leak.line, l.Place.Line)
	}
	if l.Disabled {
		return
	}
	for _, host := range l.cleartext {
		s.add(plainHTTP, High, nil, "reaches %s over plain HTTP", host)
	}
	for _, spec := range l.unpinned {
		s.add(unpinnedPackage, Medium, nil, "launches %s without an exact version", spec)
	}
	if l.run != nil {
		s.checkIsolation(l.run)
	}
	if ref, err := ociread.ParseReference(l.Target); l.Kind == Image && s.Roster == nil && err == nil && ref.Digest == "" {
		s.add(floatingTag, Medium, nil, "the tag %s can be moved; name the image by its digest", cmp.Or(ref.Tag, "latest"))
	}
}
