package main

import (
	"errors"
	"io/fs"

	"github.com/spf13/cobra"

	"github.com/rollcall/rollcall/cmd/rollcall/internal/term"
	"github.com/rollcall/rollcall/roster/extract"
	"github.com/rollcall/rollcall/tarwalk"
)

func newExtractCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "extract IMAGE PATH DIR",
		Short: "Copy a verified file or folder out of an image",
		Long: `Copy the file at PATH, or what the folder at PATH holds, into DIR, which is
created if need be. Only bytes that matched their layer's digest are written, and
none outside DIR. If a name is already taken in DIR, nothing is written.`,
		Example: `  rollcall extract ghcr.io/acme/server:1.2 /app ./app
  rollcall extract ghcr.io/acme/server:1.2 /usr/local/bin/server .`,
		Args: operands("IMAGE", "PATH", "DIR"),
	}
	var flags sourceFlags
	flags.register(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if args[2] == "" {
			return usageErrorf(cmd, "DIR is empty")
		}
		r := flags.newReader(cmd)
		defer r.Close()
		_, fsys, err := r.files(cmd.Context(), args[0], extract.FileOptions{ReadAhead: true})
		if err != nil {
			return err
		}
		defer fsys.Close()
		tree, err := fsys.Tree(tarwalk.Name(args[1]))
		if err != nil {
			return pathError(args[0], args[1], err)
		}
		err = tree.Extract(cmd.Context(), args[2])
		r.bars.Stop() // lower layers may still be arriving
		if errors.Is(err, fs.ErrExist) {
			return withHint(err, "extract replaces nothing; name a new or empty folder")
		}
		if err == nil && len(tree.Skipped) > 0 {
			warnf(cmd, "left out %s, such as %s: devices, pipes and hard links to nothing are not copied", term.Count(len(tree.Skipped), "path"), tree.Skipped[0])
		}
		return err
	}
	return cmd
}
