package main

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/rollcall/rollcall/ociread"
	"github.com/rollcall/rollcall/roster/guard"
)

func newGuardCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "guard NAME [-- COMMAND...]",
		Short: "Stand between a client and an approved server",
		Long: `Start COMMAND, or connect to the hosted server that was approved as NAME, and
relay MCP between it and the client on stdio. The client sees only the tools that
are approved, exposed and unchanged. The user confirms destructive calls, and
every call goes in the record.

Exits with 2, and starts nothing, if the approval does not stand, if COMMAND runs
an image of another digest, or if the record cannot be written.`,
		Example: `  rollcall guard ghcr.io/acme/server -- docker run -i --rm ghcr.io/acme/server@sha256:…
  rollcall guard https://mcp.example.org/mcp --lock ~/approvals/rollcall.lock.json`,
		Args: operands("NAME", "--"),
	}
	var opts guard.Options
	var network ociread.Options
	lockFlag(cmd, &opts.Lock)
	recordFlag(cmd, &opts.Record)
	cmd.Flags().StringArrayVar(&opts.Headers, "header", nil, "send `'Name: $VARIABLE'` to a hosted server, in place of the approved headers (repeatable)")
	cmd.Flags().StringVar(&network.CAFile, "ca-file", "", "also trust the certificates in this PEM `file`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		// A client that goes away must not end the guard before it has ended the server.
		signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
		opts.Server, opts.Command, opts.Stderr = args[0], args[1:], cmd.ErrOrStderr()
		opts.Warn = func(text string) { warnf(cmd, "%s", text) }
		opts.Client = ociread.NewClient(network)
		defer opts.Client.Close()
		return guard.Run(cmd.Context(), cmd.InOrStdin(), cmd.OutOrStdout(), opts)
	}
	return cmd
}

func recordFlag(cmd *cobra.Command, path *string) {
	cmd.Flags().StringVar(path, "record", "", "the guard's record `file` (default "+guard.DefaultRecord("")+" beside the lock file)")
}
