package main

import (
	"path"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rollcall/rollcall/cmd/rollcall/internal/files"
	"github.com/rollcall/rollcall/roster/extract"
	"github.com/rollcall/rollcall/tarwalk"
)

func newDuCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "du IMAGE [PATH]",
		Short: "Show what takes the room in an image, largest first",
		Long: `Show the size of each folder and file in PATH, by default the root, as a
container would see it. Hard links count once.`,
		Example: `  rollcall du ghcr.io/acme/server:1.2 --depth 2
  rollcall du ghcr.io/acme/server:1.2 /app/node_modules`,
		Args: operands("IMAGE", "[PATH]"),
	}
	var flags sourceFlags
	flags.register(cmd)
	format := formatFlag(cmd, "text", "json")
	depth := cmd.Flags().Uint16("depth", 1, "go `N` levels beneath PATH, or with 0 to the bottom")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		r := flags.newReader(cmd)
		defer r.Close()
		image, fsys, err := r.files(cmd.Context(), args[0], extract.FileOptions{AllLayers: true, NamesOnly: true})
		if err != nil {
			return err
		}
		defer fsys.Close()
		top := path.Join("/", strings.Join(args[1:], ""))
		usage, err := fsys.Usage(tarwalk.Name(top))
		if err != nil {
			return pathError(args[0], top, err)
		}
		return files.Write(cmd.Context(), cmd.OutOrStdout(), *format, image, files.Sizes{Path: top, Usage: usage, Depth: int(*depth)})
	}
	return cmd
}
