package inspect_test

import (
	"encoding/json"
	"strings"
	"testing"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/rollcall/rollcall/ociread"
	"github.com/rollcall/rollcall/ociread/ocitest"
	"github.com/rollcall/rollcall/roster/extract"
	"github.com/rollcall/rollcall/roster/inspect"
)

func TestSecretsAreMasked(t *testing.T) {
	const harmless = "RUN /bin/sh -c apt-get update && apt-key add key.gpg && curl -u $USER:$TOKEN https://example.org/a.tgz # buildkit"
	image := ocitest.Image{
		Annotations: map[string]string{"source": "https://ada:Zq9Planted1@example.org/a.git"},
		Config: v1.ImageConfig{
			Env:        []string{"API_TOKEN=Zq9Planted2", "COPY=Zq9Planted2", "OPTIONS=--password Zq9Planted3", "MODE=fast"},
			Entrypoint: []string{"sh", "-c", `serve --token "Zq9Planted4"`, "--api-key"},
			Cmd:        []string{"Zq9Planted5"},
			Labels:     map[string]string{"org.example.secret": "Zq9Planted6"},
		},
	}
	for _, step := range []string{
		"RUN |1 NPM_TOKEN=Zq9Planted7 /bin/sh -c npm ci", "RUN login --password 'Zq9Planted8'; make", "RUN echo Zq9Planted2 > /token",
		`RUN curl -H "Authorization: Bearer Zq9Planted9" example.org`, "RUN echo //example.org/:_authToken=Zq9PlantedA > .npmrc", harmless,
	} {
		image.Layers = append(image.Layers, ocitest.Tar().By(step))
	}
	layout := ocitest.NewLayout(t)
	layout.Tag("v1", layout.Image(image))
	client := ociread.NewClient(ociread.Options{})
	defer client.Close()
	reader := extract.New(client, extract.Config{})
	defer reader.Close()
	ref, _ := ociread.ParseReference(layout.Ref("v1"))
	root, err := client.Resolve(t.Context(), ref)
	if err != nil {
		t.Fatal(err)
	}
	report, err := inspect.Root(t.Context(), reader, root, inspect.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if text, _ := json.Marshal(report); strings.Contains(string(text), "Zq9") || !strings.Contains(string(text), `"API_TOKEN=[redacted]"`) {
		t.Errorf("got %s", text)
	}
	if got := report.Images[0]; got.Layers[5].CreatedBy != harmless || got.Config.Env[3] != "MODE=fast" {
		t.Errorf("harmless text became %q and %q", got.Layers[5].CreatedBy, got.Config.Env[3])
	}
}

func TestLimits(t *testing.T) {
	image := inspect.Image{FileBytes: 20_000, WastedBytes: 1000}
	for text, want := range map[string]bool{"1000": true, "999": false, "1 kB": true, "0.9KiB": false, "5%": true, "4.9 %": false, "0": false} {
		if limit, err := inspect.ParseLimit(text); err != nil || limit.Allows(image) != want {
			t.Errorf("%q allows it: %t, %v", text, limit.Allows(image), err)
		}
	}
	for _, text := range []string{"", "-1", "0.1", "1,5MB", "101%", "NaN%", "much"} {
		if limit, err := inspect.ParseLimit(text); err == nil {
			t.Errorf("%q was read as %v", text, limit)
		}
	}
}
