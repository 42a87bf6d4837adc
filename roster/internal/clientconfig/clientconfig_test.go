package clientconfig

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/rollcall/rollcall/roster/internal/dockerrun"
	"github.com/rollcall/rollcall/roster/internal/document"
)

func TestEntries(t *testing.T) {
	const launch = `{"command": "docker", "args": ["run", "img"], "env": {"A": "b"}}`
	const read = `a ["docker" "run" "img"] [{A b}]`
	for name, test := range map[string]struct{ text, want string }{
		"Claude":           {`{"mcpServers": {"a": ` + launch + `}}`, read},
		"Claude Code":      {`{"projects": {"/p": {"mcpServers": {"a": ` + launch + `}}}}`, "/p" + read},
		"VS Code":          {"// mine\n" + `{"servers": {"a": ` + launch + `,}}`, read},
		"VS Code settings": {`{"mcp": {"servers": {"a": ` + launch + `}}}`, read},
		"Zed":              {`{"context_servers": {"a": ` + launch + `}}`, read},
		"older Zed":        {`{"context_servers": {"a": {"command": {"path": "docker", "args": ["run", "img"], "env": {"A": "b"}}}}}`, read},
		"OpenCode":         {`{"mcp": {"a": {"command": ["docker", "run", "img"], "environment": {"A": "b"}}}}`, read},
		"plugin":           {`{"a": ` + launch + `}`, read},
		"Codex": {
			"[mcp_servers.a]\ncommand = 'docker'\nargs = ['run', 'img']\nenabled = false\n[mcp_servers.a.env]\nA = 'b'\n",
			read + " disabled",
		},
		"Amp":      {`{"amp.mcpServers": {"a": ` + launch + `}}`, read},
		"Continue": {"name: mine\nmcpServers:\n  - name: a\n    command: docker\n    args: [run, img]\n    env: {A: b}\n", read},
		"older Continue": {
			`{"experimental": {"modelContextProtocolServers": [{"transport": ` + launch + `}]}}`, "server 1" + read[1:],
		},
		"Goose": {
			"extensions:\n  developer: {type: builtin}\n  a: {type: stdio, cmd: docker, args: [run, img], envs: {A: b}}\n  b: {type: sse, uri: u, enabled: false}\n",
			read + "b [] []u disabled",
		},
		"Vibe":         {"[[mcp_servers]]\nname = 'a'\ntransport = 'stdio'\ncommand = 'docker'\nargs = ['run', 'img']\nenv = {A = 'b'}\n", read},
		"remote":       {`{"servers": {"a": {"url": "https://mcp.example"}}}`, "a [] []https://mcp.example"},
		"no servers":   {`{"mcpServers": {}}`, ""},
		"catalogue":    {`{"servers": {"a": {"image": "img", "command": "serve"}}}`, "not a config"},
		"package.json": {`{"name": "a", "bugs": {"url": "https://example.org"}}`, "not a config"},
	} {
		t.Run(name, func(t *testing.T) {
			root, err := document.Parse("config", test.text)
			if err != nil {
				t.Fatal(err)
			}
			entries, ok := Entries(root)
			got := ""
			if !ok {
				got = "not a config"
			}
			for _, e := range entries {
				got += fmt.Sprintf("%s%s %q %v%s", e.Project, e.Name, e.Command, e.Env, e.URL)
				if e.Disabled {
					got += " disabled"
				}
			}
			if got != test.want {
				t.Errorf("got %s, want %s", got, test.want)
			}
		})
	}
}

func TestTools(t *testing.T) {
	// For get and put: + is offered, ! is run without asking, and - is withheld.
	for text, want := range map[string]string{
		`{"mcpServers": {"a": {"includeTools": ["g*"], "trust": true}}}`:                                            "!-",
		`{"mcpServers": {"a": {"alwaysAllow": ["put"], "tools": ["*"]}}}`:                                           "+!",
		"[mcp_servers.a]\nenabled_tools = []\n":                                                                     "--",
		"[mcp_servers.a]\ndefault_tools_approval_mode = 'approve'\ntools.put.approval_mode = 'prompt'\n":            "!+",
		"extensions:\n  a: {cmd: a, available_tools: []}\n":                                                         "++",
		"disabled_tools = ['a_get']\n[[mcp_servers]]\nname = 'a'\n[tools.a_put]\npermission = 'always'\n":           "-!",
		"enabled_tools = ['bash', 'a_g*']\n[[mcp_servers]]\nname = 'a'\n[tools.other_get]\npermission = 'always'\n": "+-",
	} {
		root, _ := document.Parse("config", text)
		entries, _ := Entries(root)
		got := ""
		for _, tool := range []string{"get", "put"} {
			switch tools := entries[0].Tools; {
			case tools.RunsUnasked(tool):
				got += "!"
			case tools.Offers(tool):
				got += "+"
			default:
				got += "-"
			}
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestRun(t *testing.T) {
	for _, test := range []struct {
		command []string
		want    string
	}{
		{[]string{"docker", "run", "-i", "img", "sh", "-c", "serve"}, `img ["sh" "-c" "serve"]`},
		{[]string{"sudo", "docker", "run", "img", "sh", "-c", "serve"}, `img ["sh" "-c" "serve"]`},
		{[]string{`C:\Program Files\Docker\docker.exe`, "run", "img"}, "img []"},
		{[]string{"docker run -i img", "--safe"}, `img ["--safe"]`},
		{[]string{"bash", "-lc", `docker rm old; A=b exec docker run -v "$HOME":/h 'img' "a b" 2>log`}, `img ["a b"]`},
		{[]string{"wsl", "bash", "-c", "docker run img"}, "img []"},
		{[]string{"cmd", "/c", "docker run img"}, "img []"},
		{[]string{"cmd", "/c", "docker", "run", "img"}, "img []"},
		{[]string{"sh", "-c", "docker run a || docker run b"}, "several containers"},
		{[]string{"sh", "-c", "docker run 'hunter2"}, "not valid shell syntax"},
		{[]string{"sh", "-c", strings.Repeat("(", maxScript+1)}, "past the limit"},
	} {
		run, err := Entry{Command: test.command}.Run()
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprintf("%s %q", run.Image, run.Args)
		}
		if !strings.Contains(got, test.want) || strings.Contains(got, "hunter2") {
			t.Errorf("%.80q: got %s, want %s", test.command, got, test.want)
		}
	}
	for _, command := range [][]string{nil, {"npx", "-y", "server"}, {"sh", "-c", "docker exec a b"}} {
		if _, err := (Entry{Command: command}).Run(); !errors.Is(err, dockerrun.ErrNotRun) {
			t.Errorf("%q: got %v", command, err)
		}
	}
}
