package live

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"slices"
)

// published returns those of the texts that a file of the image holds. Such a text
// is no secret, and may stand in a definition by chance, as the dummy
// "http://localhost:3000" does in an example. Whatever cannot be searched stays
// secret.
func published(ctx context.Context, files fs.FS, texts []string) (found []string) {
	const mostTexts, longest, chunk = 32, 1 << 10, 256 << 10
	wanted := slices.DeleteFunc(slices.Sorted(slices.Values(texts)), func(text string) bool { return len(text) > longest })
	wanted = wanted[:min(len(wanted), mostTexts)]
	buffer := make([]byte, longest+chunk)
	_ = fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || len(wanted) == 0 || ctx.Err() != nil {
			return fs.SkipAll
		}
		if !entry.Type().IsRegular() {
			return nil
		}
		file, err := files.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		for kept := 0; err == nil && ctx.Err() == nil; {
			var n int
			n, err = io.ReadFull(file, buffer[kept:])
			window := buffer[:kept+n]
			wanted = slices.DeleteFunc(wanted, func(text string) bool {
				holds := bytes.Contains(window, []byte(text))
				if holds {
					found = append(found, text)
				}
				return holds
			})
			kept = copy(buffer, window[max(0, len(window)-longest):])
		}
		return nil
	})
	return found
}
