package claim

import (
	"errors"
	"io/fs"
	"slices"

	"github.com/rollcall/rollcall/roster/internal/document"
)

// The two files of a server in Docker's registry.
const (
	dockerServerFile = "server.yaml"
	dockerToolsFile  = "tools.json"
)

// dockerKeys are those of a tool in tools.json.
var dockerKeys = []string{"name", "description", "arguments"}

func isDockerServer(root *document.Node) bool {
	return root.Get("about").Is(document.Map) && (root.Get("image") != nil || root.Get("type") != nil) ||
		root.Get("image").Is(document.String) && root.Get("type").Text() == "server" && root.Get("tools") == nil && root.Get("description") == nil
}

// dockerServer reads a server.yaml, and the tools.json beside it.
func (f file) dockerServer(root *document.Node) ([]*Record, bool) {
	if !isDockerServer(root) {
		return nil, false
	}
	r := f.record(DockerServer, root.Line, root.Get("name").Text())
	r.addImage(root.Get("image").Text())
	r.Launch = dockerLaunch(root)
	r.addSummaries(root.Get("about", "title"), root.Get("about", "description"))
	r.addDockerTools(f, root.Get("tools"), root)
	switch tools, list, err := f.open(f.beside(dockerToolsFile)); {
	case err == nil:
		r.addDockerTools(tools, toolsIn(list), root, dockerKeys...)
	case !errors.Is(err, fs.ErrNotExist):
		r.Err = err
	}
	return []*Record{r}, true
}

// dockerCatalog reads the catalog.yaml of Docker's gateway.
func (f file) dockerCatalog(root *document.Node) ([]*Record, bool) {
	servers := root.Get("registry").Fields()
	if !slices.ContainsFunc(servers, func(s document.Field) bool { return s.Value.First("image", "tools", "remote", "ref") != nil }) {
		return nil, false
	}
	var records []*Record
	for _, server := range servers {
		r := f.record(DockerCatalog, server.Line, server.Key)
		r.addImage(server.Value.Get("image").Text())
		r.addDockerFields(server.Value)
		records = append(records, r)
	}
	return records, true
}

// addDockerFields reads a server of a catalogue, or of an image's label.
func (r *Record) addDockerFields(server *document.Node) {
	r.Launch = dockerLaunch(server)
	r.addSummaries(server.Get("title"), server.Get("description"), server.Get("about", "description"))
	r.addDockerTools(r.file, server.Get("tools"), server, "name")
}

func (r *Record) addDockerTools(f file, list, server *document.Node, keys ...string) {
	dynamic := server.Get("dynamic", "tools").Text() == "true" || server.Get("type").Text() == "remote" && len(list.Items()) == 0
	if dynamic && list != nil {
		r.notef("its tools are known only at run time")
	}
	r.addTools(f, list, boundIf(dynamic), keys...)
}
