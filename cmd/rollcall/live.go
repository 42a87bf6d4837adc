package main

import (
	"cmp"
	"net/http"
	"os"

	"github.com/spf13/cobra"

	"github.com/rollcall/rollcall/roster/extract"
	"github.com/rollcall/rollcall/roster/live"
)

// liveFlags say how to ask a running server, in the sandbox or hosted.
type liveFlags struct {
	enabled     bool
	options     live.Options
	headerSpecs []string
	// headers is by URL, so that one that a claim file names gets none.
	headers map[string]http.Header
}

func (f *liveFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&f.enabled, "live", false, "run the server in a sandbox and ask it")
	flags.DurationVar(&f.options.Settle, "settle", live.DefaultSettle, "wait this long for a running server to change its list")
	flags.StringArrayVar(&f.headerSpecs, "header", nil, "send `'Name: $VARIABLE'` to a hosted server, filled in from the environment (repeatable)")
}

// parse completes the flags, given the command's operands.
func (f *liveFlags) parse(cmd *cobra.Command, operands []string) error {
	if f.options.Settle < 0 {
		return usageErrorf(cmd, "--settle %s is negative", f.options.Settle)
	}
	f.options.Timeout, _ = cmd.Flags().GetDuration("timeout") // it replaces the server's own limit
	f.options.Settle = cmp.Or(f.options.Settle, -1)
	var err error
	f.headers, err = extract.ParseHeaders(f.headerSpecs, operands, os.Getenv)
	return err
}
