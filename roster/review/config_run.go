package review

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/roster/internal/dockerrun"
	"github.com/rollcall/rollcall/roster/internal/lazy"
)

// riskyFlags are the flags of "docker run" that weaken a container, each with
// the values that do.
var riskyFlags = []struct {
	name     string
	value    func() *regexp.Regexp
	rule     Rule
	severity Severity
	effect   string
}{
	{"privileged", lazy.Regexp(`(?i)^(true|t|1)$`), privilegedRun, High, "gives the container every capability and device of the host"},
	{"cap-add", lazy.Regexp(`(?i)\b(CAP_)?(ALL|SYS_ADMIN|SYS_MODULE|SYS_PTRACE|SYS_RAWIO|DAC_READ_SEARCH)\b`), privilegedRun, High, "grants a capability that can break out of a container"},
	{"pid", lazy.Regexp(`^host$`), privilegedRun, High, "shows the container the host's processes"},
	{"ipc", lazy.Regexp(`^host$`), privilegedRun, Medium, "shares the host's memory segments"},
	{"userns", lazy.Regexp(`^host$`), privilegedRun, Medium, "makes the container's root the host's"},
	{"security-opt", lazy.Regexp(`unconfined|label[=:]disable`), privilegedRun, Medium, "switches off a layer of confinement"},
	{"device", lazy.Regexp(`^/dev/(sd|nvme|vd|xvd|k?mem)`), privilegedRun, High, "gives the container a disk or the memory of the host"},
	{"use-api-socket", lazy.Regexp(`(?i)^(true|t|1)$`), dockerSocket, High, "gives the container the engine's socket and your registry credentials"},
	{"network", lazy.Regexp(`^(name=)?host$`), hostNetwork, Medium, "puts the container on the host's network"},
}

var (
	engineSocket = lazy.Regexp(`(docker|podman|containerd|crio)[\w.]*\.sock$|pipe/docker_engine$|^(/var)?/run(/docker|/podman)?$`)
	homeFolder   = `(~|\$home|\$\{(env:)?(home|userhome|userprofile)\}|%userprofile%|\$env:userprofile|/root|(/mnt/[a-z]|/[a-z]|[a-z]:)?/(home|users)(/[^/]+)?)`
	wholeHome    = lazy.Regexp(`^` + homeFolder + `$`)
	credentials  = lazy.Regexp(`(^|/)\.(ssh|aws|azure|kube|docker|gnupg|netrc|npmrc)(/|$)|/\.config(/gcloud|/gh)?$`)
	systemFolder = lazy.Regexp(`^(/|[a-z]:|/etc|/var|/usr|/proc|/sys|/dev|/boot)$`)
)

func (s *subject) checkIsolation(run *dockerrun.Run) {
	for _, flag := range riskyFlags {
		for _, value := range run.Values(flag.name) {
			if value = strings.TrimSpace(value); flag.value().MatchString(value) {
				s.add(flag.rule, flag.severity, nil, "%s %s", strings.TrimSuffix("--"+flag.name+"="+value, "=true"), flag.effect)
			}
		}
	}
	for _, mount := range run.Mounts() {
		source, access := path.Clean(strings.ToLower(strings.ReplaceAll(mount.Source, `\`, "/"))), ""
		if mount.ReadOnly {
			access = ", read-only"
		}
		switch {
		case engineSocket().MatchString(source):
			s.add(dockerSocket, High, nil, "mounts the container engine's socket, %s", mount.Source)
		case wholeHome().MatchString(source):
			s.add(sensitiveMount, High, nil, "mounts a home folder, %s%s", mount.Source, access)
		case systemFolder().MatchString(source):
			s.add(sensitiveMount, High, nil, "mounts the host's %s%s", mount.Source, access)
		case credentials().MatchString(source):
			s.add(sensitiveMount, Medium, nil, "mounts the credentials in %s%s", mount.Source, access)
		}
	}
}

// A launcher fetches a package and runs it.
type launcher struct {
	command []string
	// naming flags take the package, and valued ones something else.
	naming, valued string
	exact          func() *regexp.Regexp
}

const (
	npmValued = "--registry --cache --userconfig --prefix --loglevel --node-options -c --call -w --workspace"
	uvValued  = "-p --python -w --with --with-editable --with-requirements -i --index --index-url --default-index --extra-index-url -f --find-links " +
		"-c --constraints --overrides --env-file --directory --project --cache-dir --config-file --exclude-newer --prerelease --refresh-package --pip-args"
)

var (
	exactNPM    = lazy.Regexp(`.@v?\d+\.\d+\.\d+([-+][\w.+-]+)?$|#[0-9a-f]{40}$`)
	exactPython = lazy.Regexp(`(==|@)\d[\w.!+-]*$|@[0-9a-f]{40}(#|$)`)

	launchers = []launcher{
		{[]string{"npx"}, "-p --package", npmValued, exactNPM},
		{[]string{"bunx"}, "-p --package", "", exactNPM},
		{[]string{"pnpx"}, "--package", "", exactNPM},
		{[]string{"bun", "x"}, "-p --package", "", exactNPM},
		{[]string{"npm", "exec"}, "--package", npmValued, exactNPM},
		{[]string{"pnpm", "dlx"}, "--package", "", exactNPM},
		{[]string{"yarn", "dlx"}, "-p --package", "", exactNPM},
		{[]string{"uvx"}, "--from", uvValued, exactPython},
		{[]string{"uv", "tool", "run"}, "--from", uvValued, exactPython},
		{[]string{"pipx", "run"}, "--spec", uvValued, exactPython},
	}
)

// packageOf returns the package that a command line fetches and runs, or "".
func packageOf(argv []string) (spec string, pinned bool) {
	// A launcher may stand behind "cmd /c", "wsl" or "env A=b".
	for i, word := range argv {
		program := strings.TrimSuffix(dockerrun.Program(word), ".cmd")
		for _, l := range launchers {
			if rest := argv[i+1:]; program == l.command[0] && len(rest) >= len(l.command) && slices.Equal(rest[:len(l.command)-1], l.command[1:]) {
				spec = l.spec(rest[len(l.command)-1:])
				if strings.IndexAny(spec, "./~$") == 0 { // a folder, which nobody publishes to
					return "", false
				}
				return spec, l.exact().MatchString(spec)
			}
		}
	}
	return "", false
}

func (l launcher) spec(args []string) string {
	for i := 0; i < len(args); i++ {
		flag, value, attached := strings.Cut(args[i], "=")
		switch naming := slices.Contains(strings.Fields(l.naming), flag); {
		case !strings.HasPrefix(flag, "-"):
			return args[i]
		case naming && attached:
			return value
		case !attached && slices.Contains(strings.Fields(l.valued), flag):
			i++
		}
	}
	return ""
}
