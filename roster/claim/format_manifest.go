package claim

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/rollcall/rollcall/roster/internal/clientconfig"
	"github.com/rollcall/rollcall/roster/internal/document"
)

// bundle reads the manifest.json of an MCP bundle, which was called DXT.
func (f file) bundle(root *document.Node) ([]*Record, bool) {
	if root.First("manifest_version", "mcpb_version", "dxt_version", "tools_generated") == nil || root.First("server", "tools") == nil {
		return nil, false
	}
	r := f.record(Bundle, root.Line, root.Get("name").Text())
	r.Launch = bundleLaunch(root)
	r.addSummaries(root.Get("description"))
	r.addLongText(root.Get("long_description"))
	generated := root.Get("tools_generated").Text() == "true"
	if generated {
		r.notef("it makes further tools at run time")
	}
	r.addTools(f, root.Get("tools"), boundIf(generated), "name", "description")
	return []*Record{r}, true
}

// manifest reads a file that describes a package in prose, and may start its
// server: plugin.json, smithery.yaml, package.json and their like.
func (f file) manifest(root *document.Node) ([]*Record, bool) {
	root = cmp.Or(root.Get("project"), root) // pyproject.toml
	described := root.Get("name").Is(document.String) && root.First("description", "version", "interface", "tools") != nil
	if !described && root.Get("startCommand") == nil {
		return nil, false
	}
	return []*Record{f.plugin(root, f.pluginRoot())}, true
}

// pluginRoot is where a manifest's paths start: above a folder such as
// .claude-plugin, and otherwise beside the manifest.
func (f file) pluginRoot() string {
	folder := filepath.Dir(f.path)
	if full, err := filepath.Abs(folder); err == nil && strings.HasPrefix(filepath.Base(full), ".") {
		return filepath.Join(folder, "..")
	}
	return folder
}

// marketplace reads an index of plugins. Its own description is of no one server.
func (f file) marketplace(root *document.Node) ([]*Record, bool) {
	plugins := root.Get("plugins").Items()
	if len(plugins) == 0 || plugins[0].Get("name") == nil {
		return nil, false
	}
	var records []*Record
	for _, plugin := range plugins {
		folder := ""
		if source := cmp.Or(plugin.Get("source").Text(), plugin.Get("source", "path").Text()); filepath.IsLocal(source) && plugin.Get("source", "url") == nil {
			folder = filepath.Join(f.pluginRoot(), source)
		}
		records = append(records, f.plugin(plugin, folder))
	}
	return records, true
}

// plugin reads a manifest whose files are in folder, or are not here if that is "".
func (f file) plugin(node *document.Node, folder string) *Record {
	r := f.record(Manifest, node.Line, node.Get("name").Text())
	r.addSummaries(node.Get("description"), node.Get("interface", "shortDescription"))
	r.addLongText(node.Get("interface", "longDescription"))
	r.addTools(f, node.Get("tools"), Exact)
	r.Launch = smitheryLaunch(node.Get("startCommand"))

	servers, config := node.Get("mcpServers"), node
	if !servers.Is(document.Map) {
		// A plugin's servers are in .mcp.json unless it says otherwise.
		path := servers.Text()
		if path == "" && folder != filepath.Dir(f.path) {
			path = ".mcp.json"
		}
		if folder == "" || !filepath.IsLocal(path) {
			return r
		}
		var err error
		switch _, config, err = f.open(filepath.Join(folder, path)); {
		case errors.Is(err, fs.ErrNotExist) && servers != nil:
			r.notef("its servers are in %s, which is not there", path)
		case err != nil && !errors.Is(err, fs.ErrNotExist):
			r.Err = err
		}
	}
	entries, _ := clientconfig.Entries(config)
	for _, entry := range entries {
		r.addLaunch(entry)
	}
	if len(entries) > 1 {
		r.Launch = Launch{}
		for i := range r.Images {
			r.Images[i].Unusable = "it is one of several servers that the text describes"
		}
	}
	return r
}
