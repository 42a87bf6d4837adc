package static_test

import (
	"encoding/json"
	"strings"
	"testing"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/rollcall/rollcall/roster/static"
)

func TestSecretsStayOut(t *testing.T) {
	const key, pin = "hunter2Zq81xLm", "48291377"
	describe := func(text string) string { return `add("a", { description: ` + text + ` });` }
	for name, c := range map[string]struct{ script, body, want string }{
		"as it is":           {body: describe(`"Uses " + process.env.KEY`), want: `"Uses ${KEY}"`},
		"transformed":        {body: describe(`[...process.env.KEY].reverse().join("")`), want: `"unread":["description"]`},
		"as an argument":     {script: `node index.js "$KEY"`, body: describe(`"Uses " + process.argv[2]`), want: `"Uses ${KEY}"`},
		"under another name": {script: `DSN="pg://$KEY@db" node index.js`, body: describe(`process.env.DSN`), want: `"pg://${KEY}@db"`},
		"cut by a script":    {script: `node index.js "${KEY#hun}"`, body: describe(`process.argv[2]`), want: `"unread":["description"]`},
		"in a condition":     {body: `if (process.env.ADMIN === process.env.KEY.toUpperCase()) add("a");`, want: `"ADMIN has a value that enables it"`},
		"as a number":        {body: `add("a", { inputSchema: { n: z.number().default(+process.env.PIN) } });`, want: `"default":"${PIN}"`},
		"in _meta":           {body: `add("a", { _meta: { key: process.env.KEY } });`, want: `"complete"`},
		"in a name":          {body: `add("for_" + process.env.KEY);`, want: `"for_${KEY}"`},
		"in a download":      {script: `npx "https://example.org/s.tgz?k=$KEY"`, want: `s.tgz?k=${KEY}`},
		"in a missing file":  {body: `await import("./" + process.env.KEY + ".js");`, want: `"gaps":[{`},
		"in a mount":         {body: `import fs from "fs";` + describe(`fs.readFileSync("/keys/a.json", "utf8").slice(9)`), want: `"unread":["description"]`},
		"in a loaded mount":  {body: `import keys from "/keys/a.json" with { type: "json" };` + describe(`keys.k`), want: `"${/keys/a.json}"`},
		"by chance":          {body: describe(`"The la" + "test test of " + process.env.DUMMY.length`) + `add("b", { description: "The la" + "test" });`, want: `"The latest"`},
	} {
		t.Run(name, func(t *testing.T) {
			config := config
			if c.script != "" {
				config = v1.ImageConfig{Entrypoint: []string{"sh", "-c", c.script}, WorkingDir: "/app"}
			}
			r, err := static.Read(t.Context(), serving(c.body).image(), config, static.Options{
				Env:    []string{"KEY=" + key, "PIN=" + pin, "DUMMY=test"},
				Mounts: map[string][]byte{"/keys/a.json": []byte(`{"k": "Vb7ter2Zq81xLm99"}`)},
			})
			if err != nil {
				t.Fatal(err)
			}
			text, _ := json.Marshal(r)
			for _, part := range []string{"zq81x", "x18qz", pin} {
				if strings.Contains(strings.ToLower(string(text)), part) {
					t.Errorf("a secret is in %s", text)
				}
			}
			if !strings.Contains(string(text), c.want) {
				t.Errorf("%s is not in %s", c.want, text)
			}
		})
	}
}

func TestMounts(t *testing.T) {
	program := serving(`import fs from "fs";
		for (const name of fs.readdirSync("conf")) add(name);
		if (fs.readFileSync("conf/mode", "utf8") === "admin") add("drop");`).with("conf/mode", "plain").with("conf/base", "")
	r := read(t, program, static.Options{Mounts: map[string][]byte{"/app/conf/mode": []byte("admin"), "/app/conf/more/x": nil}})
	wantNames(t, "tools", r.Tools, "base mode more drop")
}
