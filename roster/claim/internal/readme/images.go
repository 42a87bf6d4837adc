package readme

import (
	"strings"

	"github.com/rollcall/rollcall/roster/claim/internal/prose"
	"github.com/rollcall/rollcall/roster/internal/clientconfig"
	"github.com/rollcall/rollcall/roster/internal/dockerrun"
	"github.com/rollcall/rollcall/roster/internal/document"
)

// An Image is a reference in one of a page's examples.
type Image struct {
	Reference string
	// Built says that the page has the reader build it, so it is not published.
	Built bool
	// Detached says that it is only ever started in the background, as a database is.
	Detached bool
	// Configured says that a client config on the page starts it.
	Configured bool
	Examples   []Example
}

// An Example is a command that starts an image.
type Example struct {
	Run *dockerrun.Run
	// Env is the environment that a client config gives the command.
	Env []clientconfig.Setting
}

var (
	buildTag      = lazy(`\b(?:docker|podman) (?:buildx |image )?build\b.*?\s(?:-t|--tag)[ =]["']?([^\s"']+)`)
	engineCommand = lazy(`\b(?:docker|podman) (?:container |image )?(?:run|pull) .*`)
	placeholder   = lazy(`<[^<>\s][^<>]*>`)
	// continuation matches the end of a line that goes on, in sh, PowerShell or cmd.
	continuation = lazy("[ \t]*[\\\\`^][ \t]*(#.*)?\n$")
)

type imageFinder struct {
	images []Image
	index  map[string]int
	built  map[string]bool
}

func images(root *section) []Image {
	f := imageFinder{index: map[string]int{}, built: map[string]bool{}}
	f.section(root)
	for i, image := range f.images {
		f.images[i].Built = f.built[withoutLatest(image.Reference)]
	}
	return f.images
}

func withoutLatest(reference string) string {
	return strings.TrimSuffix(reference, ":latest")
}

func (f *imageFinder) section(s *section) {
	f.blocks(s.blocks)
	for _, sub := range s.subs {
		f.section(sub)
	}
}

func (f *imageFinder) blocks(blocks []block) {
	for _, b := range blocks {
		f.inline(b.text)
		f.code(b.code)
		for _, it := range b.items {
			f.inline(it.text)
			f.blocks(it.rest)
		}
	}
}

func (f *imageFinder) inline(in inline) {
	for _, s := range in.spans {
		if s.code {
			f.code(in.text[s.start:s.end])
		}
	}
}

func (f *imageFinder) code(code string) {
	if !strings.Contains(code, "docker") && !strings.Contains(code, "podman") {
		return
	}
	f.config(code)
	var command strings.Builder
	for text := range strings.Lines(code) {
		if end := continuation().FindStringIndex(text); end != nil {
			command.WriteString(text[:end[0]] + " ")
			continue
		}
		f.command(command.String() + text)
		command.Reset()
	}
}

func (f *imageFinder) command(text string) {
	if m := buildTag().FindStringSubmatch(text); m != nil {
		f.built[withoutLatest(m[1])] = true
	}
	// A placeholder such as <token> would be taken for a redirection.
	text = placeholder().ReplaceAllStringFunc(engineCommand().FindString(text), func(words string) string {
		return "{" + strings.Join(prose.Words(words), "-") + "}"
	})
	if text == "" {
		return
	}
	commands, _ := clientconfig.Entry{Command: []string{"sh", "-c", text}}.Commands() // an example need not be valid
	for _, argv := range commands {
		if run, err := dockerrun.Parse(argv); err == nil {
			_, detached := run.Value("detach")
			f.add(Image{Reference: run.Image, Detached: detached, Examples: []Example{{Run: run}}})
		}
		f.add(Image{Reference: dockerrun.Pulled(argv)})
	}
}

// config reads a client config, or the fragment of one that pages often show.
func (f *imageFinder) config(code string) {
	if !strings.Contains(code, "command") {
		return
	}
	if strings.HasPrefix(strings.TrimSpace(code), `"`) {
		code = "{" + code + "}"
	}
	root, err := document.Parse("", code)
	if err != nil {
		return
	}
	entries, _ := clientconfig.Entries(root)
	for _, entry := range entries {
		if run, err := entry.Run(); err == nil {
			f.add(Image{Reference: run.Image, Configured: true, Examples: []Example{{run, entry.Env}}})
		}
	}
}

func (f *imageFinder) add(image Image) {
	if strings.Trim(image.Reference, ".…") == "" {
		return
	}
	if i, known := f.index[image.Reference]; known {
		f.images[i].Configured = f.images[i].Configured || image.Configured
		f.images[i].Detached = f.images[i].Detached && image.Detached
		f.images[i].Examples = append(f.images[i].Examples, image.Examples...)
		return
	}
	f.index[image.Reference], f.images = len(f.images), append(f.images, image)
}
