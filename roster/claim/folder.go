package claim

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
)

// skippedFolders hold other people's packages, or files that are wrong on purpose.
var skippedFolders = []string{".git", "node_modules", "vendor", ".venv", "venv", "testdata", "fixtures", "__fixtures__"}

func (s *Source) addFolder() error {
	s.Folder = true
	// The separator has a link to a folder followed, at the top only.
	top := s.Path + string(filepath.Separator)
	err := filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil && path == top:
			return err
		case err != nil:
			s.Broken = append(s.Broken, err)
		case entry.IsDir() && path != top && slices.Contains(skippedFolders, entry.Name()):
			return fs.SkipDir
		case entry.Type().IsRegular():
			s.addFound(path)
		}
		return nil
	})
	s.dropRepeats()
	s.shareImages()
	s.markCatalogue()
	return err
}

// addFound reads a file that nobody named. Of the many things that look like a
// list of tools or a manifest, it keeps those that say that they are.
func (s *Source) addFound(path string) {
	name := strings.ToLower(filepath.Base(path))
	extension := filepath.Ext(name)
	ofTools := strings.Contains(name, "tools")
	isPage := strings.HasPrefix(name, "readme") && (extension == "" || slices.Contains(pageExtensions, extension)) || strings.HasSuffix(name, "readme.md")
	if !isPage && !slices.Contains(dataExtensions, extension) && (!ofTools || extension != ".txt") {
		return
	}
	before := len(s.Records)
	// Much that is called .yaml is a template for some.
	mayBeTemplate := strings.HasPrefix(extension, ".y") && !slices.ContainsFunc([]string{"server", "spec", "catalog", "registry", "smithery"},
		func(word string) bool { return strings.Contains(name, word) })
	if err := s.add(path); err != nil && !errors.Is(err, ErrUnknownFormat) && !mayBeTemplate {
		s.Broken = append(s.Broken, err)
	}
	s.Records = s.Records[:before+len(slices.DeleteFunc(s.Records[before:], func(r *Record) bool {
		switch r.Format {
		case ToolList:
			return !ofTools
		case Manifest, Readme, Entry:
			return len(r.Claims) == 0 && r.Err == nil
		}
		return false
	}))]
}

// dropRepeats drops the record of a tools.json that its server.yaml has read.
func (s *Source) dropRepeats() {
	s.Records = slices.DeleteFunc(s.Records, func(r *Record) bool {
		return r.Format == DockerServer && filepath.Base(r.Path) == dockerToolsFile
	})
}

// home returns the folder that a record describes.
func home(r *Record) string {
	return file{path: r.Path}.pluginRoot()
}

func isEntry(r *Record) bool {
	return slices.Contains([]Format{ServerJSON, ToolHive, DockerServer, DockerCatalog, Entry}, r.Format)
}

// shareImages gives a README or manifest that names no usable image those of
// the one catalogue entry beside it.
func (s *Source) shareImages() {
	entries := map[string][]*Record{}
	for _, r := range s.Records {
		if isEntry(r) {
			entries[home(r)] = append(entries[home(r)], r)
		}
	}
	for _, r := range s.Records {
		beside := entries[home(r)]
		if len(beside) == 1 && !r.Listed && !isEntry(r) && r.Format != ClientConfig && len(r.Usable()) == 0 && len(beside[0].Usable()) > 0 {
			r.Images = append(r.Images, beside[0].Images...)
			if r.Launch.IsZero() {
				r.Launch = beside[0].Launch
			}
			r.notef("its image is the one that %s names", beside[0].Path)
		}
	}
}

// markCatalogue tells a catalogue, whose entries name several repositories,
// from one server's project, where the files at the top are about that server.
func (s *Source) markCatalogue() {
	repositories := map[string]bool{}
	for _, r := range s.Records {
		if isEntry(r) && len(r.Images) > 0 {
			repositories[repositoryOf(r.Images[0].Reference)] = true
		}
	}
	type place struct {
		format Format
		folder string
	}
	entries := map[place]int{}
	for _, r := range s.Records {
		if isEntry(r) {
			entries[place{r.Format, home(r)}]++
		}
	}
	for _, r := range s.Records {
		atTop := home(r) == filepath.Clean(s.Path) || filepath.Dir(r.Path) == filepath.Clean(s.Path)
		r.Listed = r.Listed || len(repositories) > 1 || !atTop || entries[place{r.Format, home(r)}] > 1 || r.Format == ClientConfig
	}
}
