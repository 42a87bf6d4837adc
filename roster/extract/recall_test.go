package extract_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/rollcall/rollcall/ociread"
	"github.com/rollcall/rollcall/ociread/ocitest"
	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/extract"
	"github.com/rollcall/rollcall/tarwalk"
)

func TestAnEmulationIsPaidForOnceUnlessGivenASecret(t *testing.T) {
	layout := ocitest.NewLayout(t)
	layout.Tag("1", layout.Image(ocitest.Image{
		Config: v1.ImageConfig{Entrypoint: []string{"/missing"}},
		Layers: []ocitest.Layer{ocitest.Files(map[string]string{"a": "b"})},
	}))
	cache := &tarwalk.Cache{Dir: t.TempDir()}
	for name, test := range map[string]struct {
		opts extract.Options
		runs int
	}{
		"nothing":        {extract.Options{}, 1},
		"a switch":       {extract.Options{Env: []string{"READ_ONLY=true"}}, 1},
		"no arguments":   {extract.Options{Args: []string{}}, 1},
		"a flag":         {extract.Options{Args: []string{"--port", "80"}}, 1},
		"a public dummy": {extract.Options{Env: []string{"TOKEN=dummy"}, Public: []string{"dummy"}}, 1},
		"a token":        {extract.Options{Env: []string{"TOKEN=dummy"}}, 2},
		"an argument":    {extract.Options{Args: []string{"k3J9xQp2"}}, 2},
		"a mount":        {extract.Options{Mounts: map[string][]byte{"/token": nil}}, 2},
		"only source":    {extract.Options{Reading: roster.Static}, 0},
	} {
		runs := 0
		var rosters [2]*roster.Roster
		for i := range rosters {
			client := ociread.NewClient(ociread.Options{})
			reader := extract.New(client, extract.Config{Cache: cache, Emulating: func(string) (func(uint64), func()) {
				return nil, func() { runs++ }
			}})
			var err error
			if rosters[i], err = reader.Roster(t.Context(), layout.Ref("1"), "", test.opts); err != nil {
				t.Fatal(err)
			}
			reader.Close()
			client.Close()
		}
		if difference := cmp.Diff(rosters[0], rosters[1]); runs != test.runs || difference != "" {
			t.Errorf("%s: emulated %d times, want %d\n%s", name, runs, test.runs, difference)
		}
	}
}
