package compare_test

import (
	"testing"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/rollcall/rollcall/ociread"
	"github.com/rollcall/rollcall/ociread/ocitest"
	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/compare"
	"github.com/rollcall/rollcall/roster/extract"
)

// Nothing can be read of this server, so only its files can show that it is the same.
func TestRebuilds(t *testing.T) {
	file := ocitest.File
	const elf = "\x7fELF\x00\x00.note.gnu.build-id\x00"
	for name, test := range map[string]struct {
		added    string
		holds    []ocitest.Entry
		env, dir string
		same     bool
	}{
		"a stamp":                        {added: "etc/build-id", same: true},
		"another program's folder":       {added: "opt/unrelated/main.js", same: true},
		"a word in a comment":            {added: "etc/stamp", holds: []ocitest.Entry{file("app/a.js", `// the stamp\nrequire("./stamper")`)}, same: true},
		"a library that knows /etc":      {added: "etc/stamp", holds: []ocitest.Entry{file("app/node_modules/rc/index.js", "'/etc'")}, same: true},
		"a library with such a word":     {added: "etc/stamp", holds: []ocitest.Entry{file("bin/ld", elf+"stamp\x00")}, same: true},
		"joined in a library":            {added: "etc/stamp", holds: []ocitest.Entry{file("lib/a.js", `join("/etc", "stamp")`)}},
		"handed to a library":            {added: "etc/stamp", holds: []ocitest.Entry{file("app/a.js", `load("stamp")`)}},
		"a library's folder":             {added: "etc/acme/config", holds: []ocitest.Entry{file("lib/a.js", `rc("acme")`)}},
		"in the working folder":          {added: "work/a.md", dir: "/work"},
		"a package in /":                 {added: "plugins/__init__.py"},
		"on the default PATH":            {added: "usr/local/bin/helper"},
		"beside the program":             {added: "app/prompts/new.md"},
		"a library":                      {added: "usr/lib/libc.so.6", holds: []ocitest.Entry{file("bin/sh", elf+"/usr/lib")}},
		"named in a dependency":          {added: "etc/stamp", holds: []ocitest.Entry{file("usr/lib/node_modules/a/b.js", `read("/etc/stamp")`)}},
		"named in a compiled program":    {added: "etc/stamp", holds: []ocitest.Entry{file("bin/helper", elf+"/etcfilestampopen")}},
		"named in a script":              {added: "etc/stamp", holds: []ocitest.Entry{file("bin/run", "#!/bin/sh\ncat stamp")}},
		"named by a variable":            {added: "etc/stamp", env: "TEXT=stamp"},
		"named by a link":                {added: "etc/stamp", holds: []ocitest.Entry{ocitest.Symlink("app/text", "../etc/stamp")}},
		"in a folder that is named":      {added: "etc/acme/a.md", holds: []ocitest.Entry{file("app/a.js", `list("/etc/acme")`)}},
		"in a folder that is listed":     {added: "opt/a.md", holds: []ocitest.Entry{file("app/lib/a.js", `list("/opt")`)}},
		"by a name that is put together": {added: "etc/a-b.txt", holds: []ocitest.Entry{file("app/a.js", "read(`/etc/${a}-${b}.txt`)")}},
		"in a folder that is linked":     {added: "opt/a.md", holds: []ocitest.Entry{ocitest.Symlink("app/prompts", "/opt")}},
		"in a folder of the launch":      {added: "opt/a.md", env: "PLUGINS=/srv:/opt/"},
		"settings":                       {added: "etc/acmerc"},
		"a module":                       {added: "plugin.py"},
		"beside compressed code":         {added: "etc/stamp", holds: []ocitest.Entry{file("app/lib.jar", "PK")}},
		"beside a packed program":        {added: "etc/stamp", holds: []ocitest.Entry{file("bin/helper", elf+"UPX!")}},
	} {
		t.Run(name, func(t *testing.T) {
			layout := ocitest.NewLayout(t)
			image := ocitest.Image{
				Config: v1.ImageConfig{Entrypoint: []string{"/app/server"}, Env: []string{test.env}, WorkingDir: test.dir},
				Layers: []ocitest.Layer{ocitest.Tar(append(test.holds, ocitest.Executable("app/server", elf))...)},
			}
			layout.Tag("old", layout.Image(image))
			image.Layers = append(image.Layers, ocitest.Tar(file(test.added, "new")))
			layout.Tag("new", layout.Image(image))

			client := ociread.NewClient(ociread.Options{})
			defer client.Close()
			reader := extract.New(client, extract.Config{})
			defer reader.Close()
			c := &compare.Comparer{Client: client, Reader: reader, Options: extract.Options{Reading: roster.Static}}
			d, err := c.Diff(t.Context(), layout.Ref("old"), layout.Ref("new"), false)
			if err != nil {
				t.Fatal(err)
			}
			if want := map[bool]compare.Verdict{true: compare.SameInterface, false: compare.Unknown}[test.same]; d.Verdict != want {
				t.Errorf("got %s, want %s", d.Verdict, want)
			}
		})
	}
}
