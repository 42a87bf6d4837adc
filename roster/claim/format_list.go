package claim

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/internal/document"
)

// savedRoster reads what "rollcall tools --format json" prints.
func (f file) savedRoster(root *document.Node) ([]*Record, bool) {
	if root.Get("reading") == nil || root.Get("status") == nil || !root.Get("format").Is(document.Number) {
		return nil, false
	}
	r := f.record(SavedRoster, root.Line, root.Get("server", "name").Text())
	r.addImage(root.Get("image", "reference").Text())
	if format := root.Get("format").Text(); format != "1" {
		r.notef("it is in format %s, and this rollcall reads format %d", format, roster.Format)
	} else {
		// Its fingerprints and digests would be left stale by a fix.
		r.addTools(file{path: f.path}, root.Get("tools"), boundIf(root.Get("status").Text() != string(roster.Complete)))
	}
	return []*Record{r}, true
}

// toolsIn returns the list in a document that is one, or an answer to tools/list.
func toolsIn(root *document.Node) *document.Node {
	return cmp.Or(root.Get("result", "tools"), root.Get("tools"), root)
}

// toolList reads a list of names or definitions, or an answer to tools/list.
func (f file) toolList(root *document.Node) ([]*Record, bool) {
	list := toolsIn(root)
	isTool := func(item *document.Node) bool {
		return isName(item.Text()) || item.Get("name").Text() != "" && item.First("version", "url", "image", "hosts") == nil
	}
	if !list.Is(document.List) || root.Get("name") != nil || len(list.Items()) > 0 && !slices.ContainsFunc(list.Items(), isTool) {
		return nil, false
	}
	r := f.record(ToolList, root.Line, root.Get("serverInfo", "name").Text())
	if filepath.Base(f.path) == dockerToolsFile {
		if _, server, err := f.open(f.beside(dockerServerFile)); err == nil && isDockerServer(server) {
			r.Format, r.Name = DockerServer, server.Get("name").Text()
			r.addImage(server.Get("image").Text())
			r.Launch = dockerLaunch(server)
			r.addDockerTools(f, list, server, dockerKeys...)
			return []*Record{r}, true
		}
	}
	// Only an absent or null cursor ends a list.
	paged := !cmp.Or(root.Get("result"), root).Get("nextCursor").Is(document.Null)
	if paged {
		r.notef("the answer has further pages")
	}
	var keys []string
	if root.Get("result") != nil {
		keys = []string{"name", "description", "inputSchema"}
	}
	r.addTools(f, list, boundIf(paged), keys...)
	return []*Record{r}, true
}
