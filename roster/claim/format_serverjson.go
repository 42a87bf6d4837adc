package claim

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/roster/internal/document"
)

const publisherMeta = "io.modelcontextprotocol.registry/publisher-provided"

// serverJSON reads the official registry's record of a server, in any revision
// of its schema, and ToolHive's additions to it.
func (f file) serverJSON(root *document.Node) ([]*Record, bool) {
	// The registry's answers wrap each record.
	if inner := root.Get("server"); inner.Get("name") != nil {
		root = inner
	}
	name := root.Get("name")
	if name.Text() == "" || !root.Get("packages").Is(document.List) && !root.Get("remotes").Is(document.List) &&
		!strings.Contains(root.Get("$schema").Text(), "server.schema.json") {
		return nil, false
	}
	r := f.record(ServerJSON, root.Line, name.Text())
	for _, p := range root.Get("packages").Items() {
		if image := packageImage(p); image != "" {
			r.addImage(image)
			r.Images[len(r.Images)-1].launch = new(packageLaunch(p))
		}
	}
	if len(r.Images) > 0 {
		r.Launch = *r.Images[0].launch
	}
	r.addSummaries(root.Get("title"), root.Get("description"))
	meta := root.Get("_meta", publisherMeta)
	if extensions := meta.Get("io.github.stacklok").Fields(); len(extensions) > 0 {
		return toolHiveRecords(r, extensions), true
	}
	r.addTools(f, cmp.Or(root.Get("tools"), meta.Get("tools")), Exact)
	r.Identity = &Claim{Kind: Name, Value: name.Text(), Path: f.path, Line: name.Line}
	return []*Record{r}, true
}

// packageImage returns the image of an OCI package, or "". Before the schema of
// 2025-10-11 it was spread over three fields.
func packageImage(p *document.Node) string {
	kind := strings.ToLower(p.First("registryType", "registry_type", "registry_name").Text())
	image := strings.TrimSpace(p.First("identifier", "name").Text())
	if kind != "oci" && kind != "docker" || image == "" {
		return ""
	}
	host := p.First("registryBaseUrl", "registry_base_url").Text()
	host = strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(host, "https://"), "http://"), "/")
	if start, _, nested := strings.Cut(image, "/"); host != "" && (!nested || !strings.ContainsAny(start, ".:")) {
		image = host + "/" + image
	}
	switch version := p.Get("version").Text(); {
	case version == "" || strings.ContainsAny(image[strings.LastIndex(image, "/")+1:], ":@"):
		return image
	case strings.HasPrefix(version, "sha256:"):
		return image + "@" + version
	default:
		return image + ":" + version
	}
}

// toolHiveRecords makes a record of each image or URL that ToolHive describes.
// It lists other people's images under names of its own, so those claim nothing
// about the image's label.
func toolHiveRecords(server *Record, extensions []document.Field) []*Record {
	var records []*Record
	for _, extension := range extensions {
		r := *server
		r.Format, r.Claims = ToolHive, slices.Clone(server.Claims)
		// A lone extension may still be filed under the last version's tag.
		if len(extensions) > 1 || len(r.Images) == 0 {
			r.Line, r.Images = extension.Line, []Image{}
			if !strings.Contains(extension.Key, "://") {
				r.addImage(extension.Key)
			}
		}
		r.Launch = server.LaunchOf(extension.Key).With(nil, nil)
		r.Images = slices.Clone(r.Images)
		for i := range r.Images {
			r.Images[i].launch = nil
		}
		r.addEntryFields(extension.Value)
		records = append(records, &r)
	}
	return records
}
