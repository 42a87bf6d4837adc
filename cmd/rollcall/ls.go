package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rollcall/rollcall/cmd/rollcall/internal/files"
	"github.com/rollcall/rollcall/cmd/rollcall/internal/term"
	"github.com/rollcall/rollcall/roster/extract"
	"github.com/rollcall/rollcall/tarwalk"
)

func newLsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "ls IMAGE [PATH]",
		Short: "List the files of an image, or what its layers change",
		Long: `List everything beneath PATH, by default the root, as a container would see it.
Folders end in a slash. PATH may be a pattern, in which ** is any number of
folders; one without a slash matches names at any depth.

With --layer, list what that layer adds (+), changes (~) and deletes (-).
Layers count from 1 at the base, as rollcall inspect shows them.`,
		Example: `  rollcall ls ghcr.io/acme/server:1.2 /app --depth 1
  rollcall ls ghcr.io/acme/server:1.2 /usr/local/bin --long
  rollcall ls ghcr.io/acme/server:1.2 '*.node' --long --sort size
  rollcall ls ghcr.io/acme/server:1.2 /root/.npmrc --history
  rollcall ls ghcr.io/acme/server:1.2 --layer 4`,
		Args: operands("IMAGE", "[PATH]"),
	}
	var flags sourceFlags
	flags.register(cmd)
	format := formatFlag(cmd, "text", "json")
	long := cmd.Flags().BoolP("long", "l", false, "also show mode, owner, size, layer and link target")
	layer := cmd.Flags().Uint("layer", 0, "list what layer `N` adds, changes and deletes")
	history := cmd.Flags().Bool("history", false, "list what every layer did to each path")
	depth := cmd.Flags().Uint16("depth", 0, "go no more than `N` levels beneath PATH (default no limit)")
	order := choiceFlag(cmd, "sort", "order by", "name", "size")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		oneLayer := cmd.Flags().Changed("layer")
		if oneLayer && *history {
			return usageErrorf(cmd, "give only one of --layer and --history")
		}
		r := flags.newReader(cmd)
		defer r.Close()
		image, fsys, err := r.files(cmd.Context(), args[0], extract.FileOptions{AllLayers: !oneLayer, NamesOnly: true})
		if err != nil {
			return err
		}
		defer fsys.Close()
		query := tarwalk.Query{Path: strings.Join(args[1:], ""), Depth: int(*depth)}
		listing := files.Listing{Items: fsys.List(query), Long: *long}
		switch {
		case *history:
			listing.Items, listing.History = fsys.History(query), fsys.Layers()
		case oneLayer:
			if err := needLayer(args[0], fsys, *layer); err != nil {
				return err
			}
			listing.Items = fsys.ListLayer(int(*layer)-1, query)
		}
		if *order == "size" {
			listing.Items = tarwalk.BySize(listing.Items)
		}
		return pathError(args[0], query.Path, files.Write(cmd.Context(), cmd.OutOrStdout(), *format, image, listing))
	}
	return cmd
}

// needLayer checks a number that counts from 1.
func needLayer(image string, fsys *tarwalk.FS, layer uint) error {
	count := len(fsys.Layers())
	if layer >= 1 && layer <= uint(count) {
		return nil
	}
	return withHint(fmt.Errorf("%s has no layer %d", image, layer), "it has %s, counted from 1 at the base", term.Count(count, "layer"))
}
