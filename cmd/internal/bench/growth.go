package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/opencontainers/image-spec/specs-go"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/rollcall/rollcall/ociread/ocitest"
)

// An input is something that can grow. It is timed at its usual size, and at ten
// times that.
type input struct {
	name  string
	usual int
	// build fills a layout with n of it, and returns the images to tag v1, v2
	// and so on.
	build func(l *ocitest.Layout, n int) []v1.Descriptor
	// In the lines, $HOST is the repository.
	lines []string
}

var inputs = []input{
	{"megabytes", 100, beneathServer(largeFiles), []string{"inspect $HOST:v1", "cat $HOST:v1 /data/0/0 --layer 1", "extract $HOST:v1 / $TMP/out"}},
	{"files", 20_000, beneathServer(manyFiles), []string{
		"inspect $HOST:v1", "inspect $HOST:v1 --format html", "du $HOST:v1", "ls $HOST:v1 '/data/**/7*' --sort size --format json",
		"ls $HOST:v1 /data --history", "extract $HOST:v1 / $TMP/out", "diff $HOST:v1 $HOST:v2 --files" + differs,
	}},
	{"layers", 12, beneathServer(manyLayers), []string{"inspect $HOST:v1 --format html", "ls $HOST:v1 /data --history"}},
	{"entries", 100, manyReleases, []string{"verify --claim catalogue.json" + differs, "verify --claim catalogue.json --fix"}},
	{"tools", 500, manyTools, []string{
		"tools $HOST:v1 --format markdown", "tools $HOST:v1 --format mcp", "diff $HOST:v1 $HOST:v2 --fail-on breaking",
		"table $HOST --format html", "review $HOST:v1", "pin $HOST:v1 --approver bench --yes --lock $TMP/lock.json",
	}},
}

// differs accepts the exit code of a difference or a false claim.
const differs = " || [ $? = 1 ]"

func (in input) sizes() [2]int { return [2]int{in.usual, 10 * in.usual} }

func (in input) layout(n int) string {
	return filepath.Join(*dir, "inputs", fmt.Sprint(in.name, "-", n))
}

func buildInputs() error {
	for _, in := range inputs {
		for _, n := range in.sizes() {
			if err := remember(filepath.Base(in.layout(n)), func() error { return in.write(n) }); err != nil {
				return err
			}
		}
	}
	return nil
}

func (in input) write(n int) error {
	// Layout.Tag would write the index anew for each of a thousand tags.
	index := v1.Index{Versioned: specs.Versioned{SchemaVersion: 2}, Manifests: in.build(ocitest.NewLayoutAt(in.layout(n)), n)}
	for i := range index.Manifests {
		index.Manifests[i].Annotations = map[string]string{v1.AnnotationRefName: fmt.Sprint("v", i+1)}
	}
	data, err := json.Marshal(index)
	return cmp.Or(err, os.WriteFile(filepath.Join(in.layout(n), v1.ImageIndexFile), data, 0o644))
}

// timeGrowth prints the range of each input's commands, and logs the costs of each.
func timeGrowth(ctx context.Context, selected *regexp.Regexp) error {
	registry := ocitest.NewRegistry(ocitest.RegistryOptions{PageSize: 1000})
	defer registry.Close()
	var failures []error
	fmt.Println("\n| Input | Commands | Time, ms | Growth | Most memory, MB |\n|---|---|--:|--:|--:|")
	for _, in := range inputs {
		var names []string
		var times, growths []float64
		var memory int64
		for _, line := range in.lines {
			name := in.name + ", " + strings.TrimSuffix(line, differs)
			if !selected.MatchString(name) || ctx.Err() != nil {
				continue
			}
			usual, usualErr := in.run(ctx, registry, in.sizes()[0], line)
			large, largeErr := in.run(ctx, registry, in.sizes()[1], line)
			if err := cmp.Or(usualErr, largeErr); err != nil {
				failures = append(failures, fmt.Errorf("%s: %w", in.name, err))
				continue
			}
			log.Printf("%s: %s; at ten times: %s", name, usual, large)
			names = append(names, "`"+strings.Fields(line)[0]+"`")
			times, growths = append(times, float64(large.wall.Milliseconds())), append(growths, float64(large.wall)/float64(usual.wall))
			memory = max(memory, large.memory)
		}
		if len(names) > 0 {
			fmt.Printf("| %d %s | %s | %.0f to %.0f | %.1f to %.1f | %.0f |\n", in.sizes()[1], in.name, strings.Join(slices.Compact(names), ", "),
				slices.Min(times), slices.Max(times), slices.Min(growths), slices.Max(growths), megabytes(memory))
		}
	}
	return errors.Join(failures...)
}

func (in input) run(ctx context.Context, registry *ocitest.Registry, n int, line string) (cost, error) {
	repo := registry.Serve(filepath.Base(in.layout(n)), in.layout(n))
	if strings.Contains(line, "catalogue.json") {
		if err := writeCatalogue(repo, in.layout(n)); err != nil {
			return cost{}, err
		}
	}
	return command{line: "rollcall " + line}.run(ctx, repo)
}

// writeCatalogue claims a wrong count for every other image. It names images by
// digest: to find a tag, the test registry reads its whole index, and that growth
// would pass for rollcall's.
func writeCatalogue(repo, layout string) error {
	var index v1.Index
	data, err := os.ReadFile(filepath.Join(layout, v1.ImageIndexFile))
	if err := cmp.Or(err, json.Unmarshal(data, &index)); err != nil {
		return err
	}
	var records []string
	for i, image := range index.Manifests {
		records = append(records, record(fmt.Sprint("server-", i), 15+i%2, repo+"@"+image.Digest.String(), ""))
	}
	return os.WriteFile(filepath.Join(*dir, "catalogue.json"), []byte(listOf(records)), 0o644)
}
