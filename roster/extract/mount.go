package extract

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/rollcall/rollcall/ociread"
)

// docs/limits.md lists these.
const (
	maxMountBytes = 16 << 20
	maxMountFiles = 10_000
)

// ReadMounts reads the files and folders that are named as FILE:PATH, and returns
// them as [Options.Mounts] takes them. Within a folder it takes regular files, and
// links to those that are in the folder too.
func ReadMounts(specs []string) (map[string][]byte, error) {
	m := mounts{room: maxMountBytes}
	for _, spec := range specs {
		// As docker run has it. A copy never writes back.
		spec = strings.TrimSuffix(strings.TrimSuffix(spec, ":ro"), ":rw")
		at := strings.LastIndex(spec, ":/")
		if at < 1 || path.Clean(spec[at+1:]) == "/" {
			return nil, &ociread.Error{
				Err:    fmt.Errorf("the mount %q is not FILE:PATH", spec),
				Advice: "name a file here and an absolute path in the image, as in --mount ./kubeconfig:/root/.kube/config",
			}
		}
		if err := m.add(spec[:at], path.Clean(spec[at+1:])); err != nil {
			return nil, fmt.Errorf("cannot mount %s: %w", spec[:at], err)
		}
	}
	for name := range m.files {
		for dir := path.Dir(name); dir != "/"; dir = path.Dir(dir) {
			if _, isFile := m.files[dir]; isFile {
				return nil, fmt.Errorf("%s is mounted both as a file and as a folder", dir)
			}
		}
	}
	return m.files, nil
}

type mounts struct {
	files map[string][]byte
	room  int64
}

func (m *mounts) add(source, target string) error {
	info, err := os.Stat(source)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		return m.addFile(os.Open, source, target)
	}
	root, err := os.OpenRoot(source)
	if err != nil {
		return err
	}
	defer root.Close()
	return fs.WalkDir(root.FS(), ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := root.Stat(filepath.FromSlash(name))
		if err != nil || !info.Mode().IsRegular() {
			return err
		}
		return m.addFile(root.Open, filepath.FromSlash(name), path.Join(target, name))
	})
}

func (m *mounts) addFile(open func(string) (*os.File, error), source, target string) error {
	file, err := open(source)
	if err != nil {
		return err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, m.room+1))
	if err != nil {
		return err
	}
	m.room -= int64(len(content))
	if m.room < 0 || len(m.files) == maxMountFiles {
		return fmt.Errorf("mounts are limited to %d MiB and %d files in all", maxMountBytes>>20, maxMountFiles)
	}
	if m.files == nil {
		m.files = map[string][]byte{}
	}
	m.files[target] = content
	return nil
}
