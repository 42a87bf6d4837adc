package ociread

import (
	"archive/tar"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"
)

// An archive gives the members of a tar file in any order, without unpacking.
type archive struct {
	file *os.File
	// leftover names a temporary file that could not be removed while open.
	leftover string
	members  map[string]member
}

type member struct {
	offset, size int64
	// link is another member's name: docker save stores a repeated layer once.
	link string
}

// openArchive opens an OCI archive or either form of docker save's. It goes by
// their content, since the newer form is both.
func openArchive(ctx context.Context, repo Reference) (store, error) {
	a := &archive{members: map[string]member{}}
	opened, err := a.load(ctx, repo)
	if err != nil {
		_ = a.Close()
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	return opened, nil
}

func (a *archive) load(ctx context.Context, repo Reference) (store, error) {
	switch err := a.read(ctx, repo.Location); {
	case errors.Is(err, tar.ErrHeader) || errors.Is(err, io.ErrUnexpectedEOF):
		return nil, &Error{
			Err:    fmt.Errorf("%s is not a tar archive, or is cut short", repo.Location),
			Advice: "save it again; it may be plain, or compressed with gzip or zstd",
		}
	case is[*NotFoundError](err) || is[*Error](err):
		return nil, err
	case err != nil:
		return nil, fmt.Errorf("%s: %w", repo, err)
	}
	_, isLayout := a.members["index.json"]
	_, isSaved := a.members["manifest.json"]
	if isLayout {
		if l, err := openLayout(repo, a); err != nil || !isSaved || l.whole(ctx) {
			return l, err
		}
	}
	if isSaved {
		return openSaved(repo, a)
	}
	return nil, &Error{
		Err:    fmt.Errorf("%s holds neither index.json nor manifest.json", repo.Location),
		Advice: "make the archive with docker save or skopeo copy; docker export writes no image",
	}
}

// read notes where each member lies. What cannot be read in place, because it
// is compressed or a pipe, is copied to a temporary file on the way.
func (a *archive) read(ctx context.Context, name string) error {
	info, err := os.Stat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return &NotFoundError{What: "archive " + name, Advice: "check its path"}
	} else if err != nil {
		return err
	} else if info.IsDir() {
		return &Error{Err: fmt.Errorf("%s is a folder", name), Advice: "name a layout with oci:"}
	}
	// Opening a FIFO waits for its writer.
	file, err := interruptible(ctx, func() (*os.File, error) { return os.Open(name) })
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { file.Close() })()
	if info.Mode().IsRegular() && layerType(file) == v1.MediaTypeImageLayer {
		a.file = file
		return a.scan(file)
	}
	defer file.Close()
	plain, err := decompress(file)
	if err != nil {
		return err
	}
	defer plain.Close()
	if a.file, err = os.CreateTemp("", "rollcall-archive-"); err != nil {
		return err
	}
	// Where it can go at once, not even a kill leaves it behind.
	if os.Remove(a.file.Name()) != nil {
		a.leftover = a.file.Name()
	}
	return a.scan(io.TeeReader(plain, a.file))
}

// scan reads a tar stream that leaves a.file at the same position as itself.
func (a *archive) scan(stream io.Reader) error {
	r := tar.NewReader(stream)
	for count := 0; ; count++ {
		header, err := r.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		offset, err := a.file.Seek(0, io.SeekCurrent)
		switch {
		case err != nil:
			return err
		case count == maxArchiveMembers:
			return &LimitError{What: "the archive", Limit: maxArchiveMembers, Unit: "members"}
		case header.Size > maxArchiveSize-offset:
			return &LimitError{What: "the archive", Limit: maxArchiveSize, Unit: "bytes"}
		case max(len(header.Name), len(header.Linkname)) > maxMemberName:
			return &LimitError{What: "a member's name", Limit: maxMemberName, Unit: "bytes"}
		}
		switch name := memberName(header.Name); header.Typeflag {
		case tar.TypeReg:
			a.members[name] = member{offset: offset, size: header.Size}
		case tar.TypeLink:
			a.members[name] = member{link: memberName(header.Linkname)}
		case tar.TypeSymlink:
			a.members[name] = member{link: memberName(path.Dir(name) + "/" + header.Linkname)}
		}
	}
}

func memberName(name string) string {
	return path.Clean("/" + name)[1:]
}

func (a *archive) section(name string) (*io.SectionReader, error) {
	m, ok := a.members[memberName(name)]
	for hops := 0; m.link != "" && hops < 8; hops++ {
		m, ok = a.members[m.link]
	}
	if !ok || m.link != "" {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	return io.NewSectionReader(a.file, m.offset, m.size), nil
}

func (a *archive) open(name string) (io.ReadCloser, error) {
	section, err := a.section(name)
	if err != nil {
		return nil, err
	}
	return io.NopCloser(section), nil
}

func (a *archive) Close() error {
	err := a.file.Close()
	if a.leftover != "" {
		err = errors.Join(err, os.Remove(a.leftover))
	}
	return err
}
