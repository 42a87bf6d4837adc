package claim

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/roster/claim/internal/readme"
)

func (f file) readme(text string) ([]*Record, error) {
	page, err := readme.Read(text)
	if err != nil {
		return nil, err
	}
	r := f.record(Readme, 1, page.Title)
	for _, c := range page.Counts {
		r.addCount(c.N, c.Bound, c.Line, c.Quote, f.proseSite(nil, c.Rewrite))
	}
	if page.Tools != nil {
		c := NewList(boundIf(page.Partial), page.Tools)
		c.Path, c.Line = f.path, page.ToolsLine
		c.site = f.site(site{relist: func(c correction) error {
			edits, err := page.Relist(c.remove, c.add)
			for _, e := range edits {
				f.editor.Splice(e.Start, e.End, e.Text)
			}
			return err
		}})
		r.Claims = append(r.Claims, c)
	}
	slices.SortStableFunc(r.Claims, func(a, b Claim) int { return cmp.Compare(a.Line, b.Line) })
	r.Images = pageImages(page.Images)
	r.Launch = pageLaunch(page.Images, r.Images)
	return []*Record{r}, nil
}

// pageLaunch returns what all the examples of the page's server agree on. Any one
// of them may show a mode that the page's claims are not about.
func pageLaunch(found []readme.Image, images []Image) Launch {
	server := slices.IndexFunc(images, func(image Image) bool { return image.Unusable == "" })
	if server < 0 && len(images) != 1 {
		return Launch{}
	}
	repository := repositoryOf(found[max(server, 0)].Reference)
	var launches []Launch
	for _, image := range found {
		if repositoryOf(image.Reference) != repository {
			continue
		}
		for _, example := range image.Examples {
			var launch Launch
			launch.addRun(example.Run, example.Env)
			launches = append(launches, launch)
		}
	}
	return common(launches)
}

// pageImages leaves at most one image usable. A page also starts databases and
// proxies, and shows the server under several tags.
func pageImages(found []readme.Image) []Image {
	images := make([]Image, len(found))
	likelihood := make([]int, len(found))
	for i, image := range found {
		switch images[i] = newImage(image.Reference); {
		case images[i].Unusable != "":
		case image.Built:
			images[i].Unusable = "the page builds it locally"
		case !strings.ContainsAny(image.Reference, "/") && !strings.HasPrefix(image.Reference, "oci"):
			images[i].Unusable = "it is a local name or a base image"
		case image.Configured:
			likelihood[i] = 3
		case strings.Contains(image.Reference, "mcp"):
			likelihood[i] = 2
		case image.Detached:
			images[i].Unusable = "it seems to be a service that the server uses"
		default:
			likelihood[i] = 1
		}
	}
	best := slices.Max(append(likelihood, 1))
	chosen := slices.Index(likelihood, best)
	for i := range images {
		if likelihood[i] == best && repositoryOf(images[i].Reference) != repositoryOf(images[chosen].Reference) {
			chosen = -1
			break
		}
	}
	for i := range images {
		if likelihood[i] > 0 && i != chosen {
			images[i].Unusable = "it is one of several that the page starts"
		}
	}
	return images
}
