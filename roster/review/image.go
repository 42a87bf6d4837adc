package review

import (
	"cmp"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/Masterminds/semver/v3"
	"github.com/opencontainers/go-digest"

	"github.com/rollcall/rollcall/ociread"
	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/internal/secret"
	"github.com/rollcall/rollcall/tarwalk"
)

// maxTextFile is how much is read of a README or a passwd file.
const maxTextFile = 4 << 20

func (s *subject) checkImage() {
	image := s.Roster.Image
	pinned := digest.Digest(cmp.Or(image.IndexDigest, image.ManifestDigest))
	ref, err := ociread.ParseReference(image.Reference)
	launched := s.Launch == nil || s.Launch.Kind == Image
	if err == nil && launched && ref.Digest == "" && pinned != "" && (!ref.Local() || ref.Transport == ociread.Layout) {
		tag, severity := cmp.Or(ref.Tag, "latest"), Medium
		if _, err := semver.StrictNewVersion(strings.TrimPrefix(tag, "v")); err == nil {
			severity = Low // publishers seldom move a full version
		}
		s.add(floatingTag, severity, nil, "the tag %s can be moved; use %s", tag, ref.WithDigest(pinned))
	}

	if s.Config == nil {
		return
	}
	for _, variable := range secret.FromEnv(s.Config.Env) {
		if secret.Find(variable.Name, variable.Text) != nil {
			severity := High
			if secret.Harmless("", variable.Text) {
				severity = Medium // a plain word is more likely a default to override
			}
			s.add(secretInImage, severity, nil, "the image's variable %s holds a secret", variable.Name)
		}
	}
	user := s.Config.User
	if s.Launch != nil {
		user = cmp.Or(s.Launch.user, user)
	}
	switch user, _, _ = strings.Cut(user, ":"); {
	case user == "":
		s.add(runsAsRoot, Medium, nil, "runs as root, since the image names no user")
	case s.isRoot(user):
		s.add(runsAsRoot, Medium, nil, "runs as root, under the user %q", user)
	}
}

func (s *subject) isRoot(user string) bool {
	for line := range strings.Lines(s.readText("etc/passwd")) {
		if fields := strings.Split(line, ":"); len(fields) > 2 && fields[0] == user {
			user = fields[2]
			break
		}
	}
	return user == "root" || user != "" && strings.Trim(user, "0") == ""
}

// readText returns the start of a file of the image, or "".
func (s *subject) readText(name string) string {
	if s.Files == nil {
		return ""
	}
	file, err := s.Files.Open(name)
	if err != nil {
		return ""
	}
	defer file.Close()
	data, _ := io.ReadAll(io.LimitReader(file, maxTextFile)) // a folder has no text
	return string(data)
}

// checkCoverage says what the other checks could not see.
func (s *subject) checkCoverage() {
	r := s.Roster
	if r.Status != roster.Complete {
		message, gap := "no roster was found, so no tool was reviewed", roster.Gap{}
		if r.Status == roster.Partial {
			message = "the roster is partial, so there may be tools that were not reviewed"
		}
		if len(r.Gaps) > 0 {
			gap = r.Gaps[0]
			message += ": " + gap.Reason
		}
		s.add(unread, Medium, nil, "%s", message).Source = roster.Source{Path: gap.Path, Line: gap.Line}
	} else if !r.OptionalComplete && r.Reading == roster.Static {
		s.add(unread, Low, nil, "other settings may switch on tools that were not reviewed")
	}
	if slices.Contains(r.Server.Unread, roster.PartInstructions) {
		s.add(unread, Medium, nil, "the instructions could not be read, so they were not scanned").Source = r.Server.Source
	}
	for i := range s.tools {
		switch t := &s.tools[i]; {
		case !t.definition.Knows(roster.PartDescription):
			s.add(unread, Medium, t, "the description could not be read, so it was not scanned")
		case !t.definition.Knows(roster.PartSchema):
			s.add(unread, Low, t, "part of the schema could not be read, so it was not scanned")
		case !t.definition.Knows(roster.PartOutput) || !t.definition.Knows(roster.PartExtra):
			s.add(unread, Low, t, "its output schema or another field could not be read, so it was not scanned")
		}
	}
	if r.Live != nil {
		for _, d := range r.Live.Disagreements {
			severity := Low
			if d.Kind == "undeclared" || d.Kind == "definition" || d.Kind == "instructions" {
				severity = Medium
			}
			s.add(undeclaredBehaviour, severity, nil, "%s", d.Message).Tool = s.redact(d.Tool)
		}
	}
}

func (s *subject) checkReadme() {
	name := s.findReadme()
	if name == "" {
		return
	}
	// Markdown may escape an underscore, or use it for emphasis.
	text := strings.ReplaceAll(s.readText(name), `\_`, "_")
	outside := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-' }
	mentioned := map[string]bool{}
	for word := range strings.FieldsFuncSeq(text, outside) {
		mentioned[strings.Trim(word, "_-")] = true
	}
	for i := range s.tools {
		t := &s.tools[i]
		tool := strings.Trim(t.Name, "_-")
		if !mentioned[tool] && (!strings.ContainsFunc(tool, outside) || !strings.Contains(text, tool)) {
			s.add(undocumentedTool, Low, t, "not mentioned in /%s", name)
		}
	}
}

// findReadme returns the README of the server's own package, or "".
func (s *subject) findReadme() string {
	if s.Files == nil || len(s.tools) == 0 {
		return ""
	}
	var folders []string
	for _, source := range []roster.Source{s.tools[0].definition.Source, s.Roster.Server.Source} {
		if source.Path == "" {
			continue
		}
		// Tools may be registered in a library, whose README is not the server's.
		folder := packageFolder(s.Files, tarwalk.Name(source.Path))
		if i := strings.LastIndex(folder, "node_modules/"); i >= 0 && s.Roster.Server.Package != "" {
			folder = path.Join(folder[:i], "node_modules", s.Roster.Server.Package)
		}
		folders = append(folders, folder)
	}
	if s.Config != nil && s.Config.WorkingDir != "" {
		folders = append(folders, tarwalk.Name(s.Config.WorkingDir))
	}
	for _, folder := range folders {
		entries, _ := fs.ReadDir(s.Files, folder) // a missing folder has no README
		for _, entry := range entries {
			if name := strings.ToLower(entry.Name()); !entry.IsDir() && strings.TrimSuffix(name, path.Ext(name)) == "readme" {
				return path.Join(folder, entry.Name())
			}
		}
		if metadata := s.wheelMetadata(folder); metadata != "" {
			return metadata
		}
	}
	return ""
}

// wheelMetadata returns the file in which an installed Python package keeps its README.
func (s *subject) wheelMetadata(folder string) string {
	if !holdsDependencies(path.Dir(folder)) {
		return ""
	}
	distribution := strings.NewReplacer("-", "_", ".", "_").Replace(strings.ToLower(cmp.Or(s.Roster.Server.Package, path.Base(folder))))
	entries, _ := fs.ReadDir(s.Files, path.Dir(folder))
	for _, entry := range entries {
		if name := strings.ToLower(entry.Name()); strings.HasPrefix(name, distribution+"-") && strings.HasSuffix(name, ".dist-info") {
			return path.Join(path.Dir(folder), entry.Name(), "METADATA")
		}
	}
	return ""
}
