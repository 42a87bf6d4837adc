package main

import (
	"github.com/spf13/cobra"

	"github.com/rollcall/rollcall/cmd/rollcall/internal/plain"
	"github.com/rollcall/rollcall/cmd/rollcall/internal/term"
	"github.com/rollcall/rollcall/roster/extract"
)

func newCacheCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "cache [clear]",
		Short: "Show where the cache is and how big, or clear it",
		Long: `Show where the cache is and how big, or clear it.

The cache holds verified layers and manifests, by digest, and emulated readings
that were given no secret. It never changes an answer.
It is in the user's cache folder unless ROLLCALL_CACHE names another. Past 2GiB,
or the size in ROLLCALL_CACHE_LIMIT, the oldest layers go first.`,
		Example: `  rollcall cache
  rollcall cache clear`,
		ValidArgs: []string{"clear"},
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 && args[0] == "clear" {
				args = args[1:]
			}
			return operands()(cmd, args)
		},
	}
	format := formatFlag(cmd, "text", "json")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		cache, err := extract.UserCache()
		if err == nil && len(args) > 0 {
			err = cache.Clear()
		}
		if err != nil {
			return err
		}
		usage, err := cache.Usage()
		if err != nil {
			return err
		}
		if *format == "json" {
			return plain.JSON(cmd.OutOrStdout(), cacheReport{cache.Dir, usage.Layers, usage.Bytes, cache.Limit})
		}
		p := term.NewPrinter(cmd.OutOrStdout())
		facts := p.Facts()
		facts.Add("folder", cache.Dir)
		facts.Add("holds", term.Count(usage.Layers, "layer")+", "+term.Size(usage.Bytes))
		facts.Add("limit", term.Size(cache.Limit))
		p.Table(&facts.Table)
		return p.Flush()
	}
	return cmd
}

type cacheReport struct {
	Folder string `json:"folder"`
	Layers int    `json:"layers"`
	Bytes  int64  `json:"bytes"`
	Limit  int64  `json:"limit"`
}
