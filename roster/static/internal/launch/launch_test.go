package launch

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/rollcall/rollcall/roster/static/internal/imagefs"
)

type files map[string]string

// tree makes a filesystem in which "-> target" is a link.
func (f files) tree() fstest.MapFS {
	tree := fstest.MapFS{}
	for name, text := range f {
		file := &fstest.MapFile{Data: []byte(text), Mode: 0o755}
		if target, ok := strings.CutPrefix(text, "-> "); ok {
			file = &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
		}
		tree[strings.TrimPrefix(imagefs.Abs("/app", name), "/")] = file
	}
	return tree
}

// summary spells the parts of a plan that are set, and the variable X.
func summary(p *Plan) string {
	parts := []string{p.Runtime + []string{Unknown: "unknown", Compiled: "compiled", Download: "download"}[p.Kind]}
	add := func(set bool, format string, value any) {
		if set {
			parts = append(parts, fmt.Sprintf(format, value))
		}
	}
	add(p.Preloads != nil, "-r %v", p.Preloads)
	add(p.File != "", "%s", p.File)
	add(p.Module != "", "-m %s", p.Module)
	add(p.Source != "", "-c %q", p.Source)
	add(p.Serve, "serve(%s)", p.Object)
	add(len(p.Args) > 0, "%v", p.Args)
	add(p.Dir != "/app", "in %s", p.Dir)
	add(p.Env["X"] != "", "X=%s", p.Env["X"])
	add(p.EnvOpen, "%s", "open")
	for _, gap := range p.Gaps {
		add(true, "gap: %s", gap.Reason)
	}
	return strings.ReplaceAll(strings.Join(parts, " "), Unread, "?")
}

func resolveIn(root fs.FS, argv ...string) *Plan {
	return Resolve(imagefs.New(root), v1.ImageConfig{Entrypoint: argv, WorkingDir: "/app"}, nil, nil)
}

const nodeScript = "#!/usr/bin/env node\n"

func TestCommands(t *testing.T) {
	tree := files{
		"package.json": `{"name": "own", "bin": "cli.js", "scripts": {"start": "X=1 node dist/a.js",
			"dev": "npm run inner -- --fast", "inner": "tool"}}`,
		"cli.js":                               nodeScript,
		"node_modules/.bin/tool":               "-> ../@acme/tool/cli.js",
		"node_modules/@acme/tool/package.json": `{"version": "1.2.0", "bin": {"tool": "cli.js"}}`,
		"node_modules/@acme/tool/cli.js":       nodeScript,
		"packages/api/package.json":            `{"name": "@acme/api", "scripts": {"start": "node ."}}`,
		"deno.json":                            `{"tasks": {"go": "deno run -A main.ts"}}`,
		"vars.env":                             "# note\nexport X='a b'\n",
		"main.py":                              "",
		"pyproject.toml":                       "[project.scripts]\nown = 'own.cli:main'\n",
		".venv/bin/installed":                  "#!/app/.venv/bin/python\n",
		"/usr/bin/moved":                       "#!/bin/sh\n'''exec' \"$(dirname -- \"$(realpath -- \"$0\")\")\"/'python' \"$0\" \"$@\"\n' '''\nimport sys\nsys.exit(main())\n",
		"/root/.local/share/uv/tools/kept/bin/kept": "#!/usr/bin/python3\n",
		"/usr/bin/native": "\x7fELF",
		"/usr/bin/loop":   "#!/usr/bin/loop\n",
		"/usr/lib/node_modules/global/package.json": `{"bin": "x.js"}`,
		"/usr/lib/node_modules/global/x.js":         "#!/usr/bin/env -S node --no-warnings\n",
	}.tree()
	for command, want := range map[string]string{
		"":                            "unknown gap: the image names no command to start",
		"node a.js --stdio":           "node /app/a.js [--stdio]",
		"node -r dotenv/config a.js":  "node -r [dotenv/config] /app/a.js",
		"node --import=tsx a.ts":      "tsx /app/a.ts",
		"node --env-file vars.env a":  "node /app/a X=a b",
		"node -e run()":               `node -c "run()"`,
		"node":                        "unknown gap: the image starts node without a program",
		"tsx watch a.ts":              "tsx /app/a.ts",
		"bun run a.ts":                "bun /app/a.ts",
		"bun start":                   "node /app/dist/a.js X=1",
		"deno run --allow-net a.ts x": "deno /app/a.ts [x]",
		"deno task go":                "deno /app/main.ts",
		"/sbin/tini -s -- dumb-init gosu app env X=2 node a": "node /app/a X=2",
		"mcp-proxy --port 80 -- node a":                      "node /app/a",
		"npm start --silent -- --stdio":                      "node /app/dist/a.js [--stdio] X=1",
		"npm run dev":                                        "node /app/node_modules/.bin/tool [--fast]",
		"yarn tool x":                                        "node /app/node_modules/.bin/tool [x]",
		"pnpm --filter @acme/api start":                      "node /app/packages/api in /app/packages/api",
		"npx -y @acme/tool@^1 x":                             "node /app/node_modules/@acme/tool/cli.js [x]",
		"npx own":                                            "node /app/cli.js",
		"npx global":                                         "node /usr/lib/node_modules/global/x.js",
		"npx tsx a.ts":                                       "tsx /app/a.ts",
		"npx @acme/tool@latest":                              "download gap: the image downloads @acme/tool@latest at start-up, so its digest does not pin the server",
		"python3.12 -u main.py x":                            "python /app/main.py [x]",
		"python -X utf8 -um pkg.cli x":                       "python -m pkg.cli [x]",
		"python -c go()":                                     `python -c "go()"`,
		"moved x":                                            "python /usr/bin/moved [x]",
		"uv run --frozen installed":                          "python /app/.venv/bin/installed",
		"uv --directory /app run main.py":                    "python /app/main.py",
		"uv run own x":                                       `python -c "from own.cli import main\nmain()\n" [x]`,
		"uvx kept":                                           "python /root/.local/share/uv/tools/kept/bin/kept",
		"uvx other":                                          "download gap: the image downloads other at start-up, so its digest does not pin the server",
		"poetry run python -m own":                           "python -m own",
		"fastmcp run main.py:srv -t http -- x":               "python /app/main.py serve(srv) [x]",
		"fastmcp run":                                        "unknown gap: fastmcp takes its server from a configuration, which is not read",
		"uv run mcp run main.py":                             "python /app/main.py serve()",
		"python -m uvicorn --host ::  own.web:app --port 80": "python -m own.web serve(app)",
		"native x":        "compiled /usr/bin/native [x] gap: /usr/bin/native is a compiled program",
		"java -jar a.jar": "compiled gap: the server is compiled for java",
		"missing":         "unknown gap: the command missing is not in the image",
		"loop":            "unknown gap: the start-up scripts are too deeply nested or too long to follow",
	} {
		if got := summary(resolveIn(tree, strings.Fields(command)...)); got != want {
			t.Errorf("%s\n got %s\nwant %s", command, got, want)
		}
	}
}

func TestScripts(t *testing.T) {
	for script, want := range map[string]string{
		`exec node a "$@"`: "node /app/a [one two words]",
		`case "$1" in o*) shift; set -- node b "$@";; esac; exec "$@"`:        "node /app/b [two words]",
		`cd "$(dirname "$0")/sub" && X=${X:-on} node a`:                       "node /app/sub/a in /app/sub X=on",
		`[ -z "$KEY" ] && { echo no >&2; exit 1; }; node a`:                   "node /app/a",
		`if [ -z "$KEY" ]; then exit 1; else node a; fi`:                      "node /app/a",
		`: "${X:?needed}"; node a`:                                            "node /app/a X=?",
		`export X=$(date); node a`:                                            "node /app/a X=?",
		`X=private; node a`:                                                   "node /app/a",
		`if [ "$(id -u)" = 0 ]; then exec gosu app node a; fi; exec node a`:   "node /app/a",
		`if nc -z db 1; then node a; else node b; fi`:                         "unknown gap: which program starts is only decided at run time",
		`A=(--x); if [[ $1 == o* ]]; then A+=(--y); fi; node a "${A[@]}"`:     "node /app/a [--x --y]",
		`A=(); node a "${A[@]}"`:                                              "node /app/a",
		`while [ $# -gt 0 ]; do export X="$1"; shift; done; node a`:           "node /app/a X=two words",
		`until nc -z db 1; do sleep 1; done; node migrate && node a`:          "node /app/a gap: node runs before the server, and may change what that reads",
		`while true; do node a; sleep 1; done`:                                "node /app/a",
		`start() { node "$1"; }; for f in a; do start $f; done; echo stopped`: "node /app/a",
		`set -a; . ./.env; set +a; node a`:                                    "node /app/a X=file",
		`export $(grep -v '^#' .env | xargs); node a`:                         "node /app/a X=file",
		`eval "$(vault env)"; node a`:                                         "node /app/a open gap: vault runs before the server, and may change what that reads",
		`if [ -f /etc/none ]; then export X=1; fi; node a`:                    "node /app/a",
		`[ -n "$X" ] || exit 1; node a`:                                       "node /app/a X=?",
		`f() { local X=0; }; export X=1; f; unset -f X; node a`:               "node /app/a X=1",
		`f() { :; }; X=1 f; node a`:                                           "node /app/a",
		`X=$(node b); node a`:                                                 "node /app/a gap: node runs before the server, and may change what that reads",
		`echo X=0 > b.env; node --env-file=b.env a`:                           "node /app/a open",
		`node a & wait $!`:                                                    "node /app/a",
		`node a 2>&1 | tee log`:                                               "node /app/a",
		`node b & node a`:                                                     "node /app/a gap: node starts in the background, and may be another server",
		`pip install srv && srv`:                                              "download gap: the image downloads code with pip at start-up, so its digest does not pin the server",
		`cd /none || export X=here; node a`:                                   "node /app/a X=here",
		`export X=0; ((X += 1)); node a`:                                      "node /app/a X=?",
		`printf -v X %s 1; node a`:                                            "node /app/a gap: printf runs before the server, and may change what that reads",
		`awk 'BEGIN { print > "a" }'; node a`:                                 "node /app/a gap: awk runs before the server, and may change what that reads",
		`(false || exit 1) || export X=failed; node a`:                        "node /app/a X=failed",
		`f() { if false; then return 1; fi; }; f && export X=1; node a`:       "node /app/a X=1",
		`export X=${BASH_REMATCH[1]}; node a`:                                 "node /app/a X=?",
		`f() { f; f; }; f`:                                                    "unknown gap: the start-up script starts no server gap: the start-up script is too deeply nested or too long to follow",
		`if [ "${1#-}" != "$1" ] || [ -z "$(command -v "$1")" ]; then set -- node "$@"; fi; exec "$@"`: "node /app/one [two words]",
	} {
		tree := files{"start.sh": "#!/bin/bash\nset -euo pipefail\n" + script, ".env": "# note\nX=file\n", "sub/a": ""}.tree()
		if got := summary(resolveIn(tree, "./start.sh", "one", "two words")); got != want {
			t.Errorf("%s\n got %s\nwant %s", script, got, want)
		}
	}
}

func TestArgumentsReplaceCmd(t *testing.T) {
	config := v1.ImageConfig{Entrypoint: []string{"node"}, Cmd: []string{"a"}, Env: []string{"X=image"}, WorkingDir: "/app"}
	p := Resolve(imagefs.New(fstest.MapFS{}), config, []string{"X=flag"}, []string{"b"})
	if got, want := summary(p), "node /app/b X=flag"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// unread fails the test if a further layer is asked for.
type unread struct {
	fstest.MapFS
	t *testing.T
}

func (u unread) Peek() fs.FS { return u.MapFS }

func (u unread) Stat(name string) (fs.FileInfo, error) {
	info, err := u.MapFS.Stat(name)
	if err != nil {
		u.t.Error("the base was read for", name)
	}
	return info, err
}

func TestInterpretersAreNotLookedUp(t *testing.T) {
	tree := unread{files{"start": "#!/bin/sh\nmkdir -p /data\nexec tini -- python -m srv"}.tree(), t}
	if got, want := summary(resolveIn(tree, "/bin/sh", "-c", "./start")), "python -m srv"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestSearchPath(t *testing.T) {
	const site = "/app/.venv/lib/python3.13/site-packages"
	fsys := imagefs.New(files{
		".venv/pyvenv.cfg":                             "include-system-site-packages = false\n",
		site + "/own.pth":                              "import hook\n/app/src\n",
		site + "/__editable___old_finder.py":           "MAPPING: dict[str, str] = {'old': '/work/old'}\n",
		"/usr/local/lib/python3.13/site-packages/x.py": "",
	}.tree())
	for env, want := range map[string]string{
		"PATH=/app/.venv/bin:/usr/local/bin": "{[/app /app/lib " + site + " /app/src] [" + site + "] map[old:/work/old] 1 [import hook] 3.13}",
		"PATH=/usr/local/bin":                "{[/app /app/lib /usr/local/lib/python3.13/site-packages] [/usr/local/lib/python3.13/site-packages] map[] 1 [] 3.13}",
	} {
		config := v1.ImageConfig{Cmd: []string{"python", "-m", "own"}, Env: []string{env, "PYTHONPATH=lib"}, WorkingDir: "/app"}
		if got := fmt.Sprint(Resolve(fsys, config, nil, nil).SearchPath(fsys)); got != want {
			t.Errorf("%s\n got %s\nwant %s", env, got, want)
		}
	}
}

func TestGoBuildInfo(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	program, err := os.ReadFile(self)
	if err != nil {
		t.Fatal(err)
	}
	if !strings.HasPrefix(string(program[:4]), "\x7fELF") {
		t.Skip("this system's programs are not ELF files")
	}
	p := resolveIn(files{"server": string(program)}.tree(), "./server")
	if p.Build == nil || !strings.HasSuffix(p.Build.Module, "/rollcall") {
		t.Errorf("build = %+v", p.Build)
	}
}

func FuzzScript(f *testing.F) {
	f.Add(`A=(a); for x in "$@"; do case $x in -*) shift;; esac; done; [[ -f a ]] && exec node "${A[@]}" $(pwd)`)
	f.Add("export X='a\nb' # c\nnpm start")
	f.Fuzz(func(t *testing.T, script string) {
		_ = maps.Collect(ParseDotenv(script))
		p := resolveIn(files{"start.sh": script}.tree(), "sh", "start.sh", "-x")
		if p.Kind != JavaScript && p.Kind != Python && len(p.Gaps) == 0 {
			t.Error("neither an entry nor a gap")
		}
	})
}

func TestParseDotenv(t *testing.T) {
	const text = "\ufeff# note\r\nexport A = 1 # one\r\nB=\"two\nlines\\n\" # 2\nC='x # y'\nD=\nE=a#b\nF=$A\nG: 1\n#H=1\nI=\"open"
	got := strings.ReplaceAll(fmt.Sprintf("%q", maps.Collect(ParseDotenv(text))), `\x00`, "?")
	if want := `map["A":"1" "B":"two\nlines\n" "C":"x # y" "D":"" "E":"?" "F":"?" "G":"?" "I":"?"]`; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
