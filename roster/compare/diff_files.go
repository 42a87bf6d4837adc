package compare

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"github.com/rollcall/rollcall/ociread"
	"github.com/rollcall/rollcall/roster/internal/secret"
	"github.com/rollcall/rollcall/tarwalk"
)

const (
	// mostLines is how many changes a folder may show before it is folded.
	mostLines = 50
	// maxPatchedSize is the largest file whose lines are compared.
	maxPatchedSize = 4 << 20
)

// A FileChange is a path whose type, mode, owner, link target or bytes differ.
type FileChange struct {
	Kind tarwalk.ChangeKind `json:"kind"`
	Path string             `json:"path"`
	// OldSize and NewSize are nil where a side has no regular file.
	OldSize *int64 `json:"oldSize,omitempty"`
	NewSize *int64 `json:"newSize,omitempty"`
	// Folded is set if one of [PlatformDiff.Folders] counts it.
	Folded bool `json:"folded,omitempty"`
	// Patch is a unified diff, without its header, of a text file that is not folded.
	Patch string `json:"patch,omitempty"`
}

// A FolderChange sums up the changes at and beneath a folder.
type FolderChange struct {
	Path    string `json:"path"`
	Added   int    `json:"added"`
	Deleted int    `json:"deleted"`
	Changed int    `json:"changed"`
	// Growth is in bytes, and negative if the folder shrank.
	Growth int64 `json:"growth"`
}

func (c *Comparer) listFiles(p *PlatformDiff, was, is *tarwalk.FS) error {
	root := path.Clean("/" + c.Path)
	_, notInOld := fs.Lstat(was, tarwalk.Name(root))
	_, notInNew := fs.Lstat(is, tarwalk.Name(root))
	if errors.Is(notInOld, fs.ErrNotExist) && errors.Is(notInNew, fs.ErrNotExist) {
		return &ociread.Error{Err: fmt.Errorf("neither image has %s", root), Advice: "rollcall ls lists an image's files"}
	}
	p.Files = []FileChange{}
	for change, err := range tarwalk.Diff(was, is) {
		if err != nil {
			return err
		}
		if isWithin(change.Path, root) {
			p.Files = append(p.Files, FileChange{Kind: change.Kind, Path: change.Path, OldSize: sizeOf(change.Old), NewSize: sizeOf(change.New)})
		}
	}
	_, p.Folders = fold(p.Files, strings.TrimSuffix(root, "/"))
	for i, file := range p.Files {
		if c.Patch && !file.Folded {
			var err error
			if p.Files[i].Patch, err = patch(file, was, is); err != nil {
				return err
			}
		}
	}
	return nil
}

func isWithin(name, folder string) bool {
	return name == folder || strings.HasPrefix(name, strings.TrimSuffix(folder, "/")+"/")
}

func sizeOf(entry *tarwalk.Entry) *int64 {
	if entry == nil || !entry.Mode().IsRegular() {
		return nil
	}
	return new(entry.Size())
}

func isDependencies(folder string) bool {
	return slices.Contains([]string{"node_modules", "site-packages", "dist-packages", "__pycache__"}, path.Base(folder))
}

// fold takes the changes within a folder, in the order of a walk. It folds each
// folder beneath that holds dependencies, or would still take too many lines, and
// returns how many lines are left.
func fold(files []FileChange, parent string) (lines int, folded []FolderChange) {
	for len(files) > 0 {
		name, _, _ := strings.Cut(strings.TrimPrefix(files[0].Path[len(parent):], "/"), "/")
		folder, count := parent+"/"+name, 1
		for name != "" && count < len(files) && isWithin(files[count].Path, folder) {
			count++
		}
		within := files[:count]
		files = files[count:]
		if count == 1 {
			lines++
			continue
		}
		n, inner := fold(within, folder)
		if n > mostLines || isDependencies(folder) {
			n, inner = 1, []FolderChange{sum(folder, within)}
		}
		lines, folded = lines+n, append(folded, inner...)
	}
	return lines, folded
}

func sum(folder string, files []FileChange) FolderChange {
	total := FolderChange{Path: folder}
	counts := map[tarwalk.ChangeKind]*int{tarwalk.Added: &total.Added, tarwalk.Deleted: &total.Deleted, tarwalk.Changed: &total.Changed}
	for i, file := range files {
		files[i].Folded = true
		*counts[file.Kind]++
		if file.NewSize != nil {
			total.Growth += *file.NewSize
		}
		if file.OldSize != nil {
			total.Growth -= *file.OldSize
		}
	}
	return total
}

// patch returns "" unless each side is text, or is not there.
func patch(file FileChange, was, is fs.FS) (string, error) {
	var texts [2]string
	for i, side := range []struct {
		fs.FS
		size *int64
	}{{was, file.OldSize}, {is, file.NewSize}} {
		if side.size == nil {
			continue
		}
		if *side.size > maxPatchedSize {
			return "", nil
		}
		content, err := fs.ReadFile(side.FS, tarwalk.Name(file.Path))
		if err != nil || !utf8.Valid(content) || bytes.IndexByte(content, 0) >= 0 {
			return "", err
		}
		texts[i] = string(content)
	}
	unified := udiff.Unified("old", "new", texts[0], texts[1])
	_, hunks, _ := strings.Cut(unified, "+++ new\n")
	var secrets []secret.Value
	for _, found := range slices.Concat(secret.Find("", texts[0]), secret.Find("", texts[1])) {
		secrets = append(secrets, secret.Value{Text: found, Known: true})
	}
	return secret.NewMasker(secrets).Text(hunks), nil
}
