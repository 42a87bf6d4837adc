package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/rollcall/rollcall/cmd/rollcall/internal/plain"
	"github.com/rollcall/rollcall/cmd/rollcall/internal/term"
	"github.com/rollcall/rollcall/roster/extract"
	"github.com/rollcall/rollcall/tarwalk"
)

func newCatCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "cat IMAGE PATH",
		Short: "Print one file of an image",
		Long: `Print the file at PATH as a container would see it, with links resolved inside
the image. Nothing is printed until the layers that settle the path have been
checked against their digests.

A pipe or a file gets the exact bytes. On a terminal, control characters are
spelled out.

With --layer, print the file as it stood after that layer, even if a later one
deletes or replaces it.`,
		Example: `  rollcall cat ghcr.io/acme/server:1.2 /app/package.json
  rollcall cat ghcr.io/acme/server:1.2 /usr/local/bin/server --platform linux/arm64 > server
  rollcall cat ghcr.io/acme/server:1.2 /root/.npmrc --layer 3`,
		Args: operands("IMAGE", "PATH"),
	}
	var flags sourceFlags
	flags.register(cmd)
	layer := cmd.Flags().Uint("layer", 0, "read the file as layer `N` has it, counted from 1 at the base")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		r := flags.newReader(cmd)
		defer r.Close()
		_, fsys, err := r.files(cmd.Context(), args[0], extract.FileOptions{ReadAhead: true})
		if err != nil {
			return err
		}
		defer fsys.Close()
		var tree fs.FS = fsys
		if cmd.Flags().Changed("layer") {
			tree, err = fsys.At(int(*layer) - 1)
			if err := cmp.Or(needLayer(args[0], fsys, *layer), err); err != nil {
				return err
			}
		}
		file, err := tree.Open(tarwalk.Name(args[1]))
		if errors.Is(err, fs.ErrNotExist) && *layer > 0 {
			err = fmt.Errorf("%s has no %s as of layer %d", args[0], args[1], *layer)
			return withHint(err, "see which layers had it with: rollcall ls %s %s --history", args[0], args[1])
		}
		if err != nil {
			return pathError(args[0], args[1], err)
		}
		defer file.Close()
		r.bars.Stop() // lower layers may still be arriving
		show := io.Copy
		if term.IsTerminal(cmd.OutOrStdout()) {
			show = plain.Copy
		}
		if _, err := show(cmd.OutOrStdout(), file); err != nil {
			return pathError(args[0], args[1], err)
		}
		return nil
	}
	return cmd
}

// pathError words the failure of a path in an image, and leaves other errors as
// they are.
func pathError(image, name string, err error) error {
	name = path.Join("/", name)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return withHint(fmt.Errorf("%s has no %s", image, name), "see what it has with: rollcall ls %s", image)
	case errors.Is(err, syscall.EISDIR):
		return withHint(fmt.Errorf("%s is a folder", name), "list it with: rollcall ls %s %s", image, name)
	case errors.Is(err, syscall.ELOOP):
		return fmt.Errorf("%s in %s leads through too many links", name, image)
	}
	return err
}
