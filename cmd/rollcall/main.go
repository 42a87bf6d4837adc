// Rollcall reads a published OCI image, without Docker, and says which MCP
// tools the server inside declares, from which exact bytes.
//
// Run "rollcall --help" for its commands, or see docs/commands.md.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	_ "github.com/rollcall/rollcall/cmd/rollcall/internal/gcpace"

	"github.com/rollcall/rollcall/cmd/rollcall/internal/term"
)

func main() {
	os.Exit(int(run()))
}

func run() exitCode {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// The first Ctrl-C lets the command clean up; a second ends it at once.
	context.AfterFunc(ctx, stop)

	root := newRootCommand()
	prepare := root.PersistentPreRunE
	root.PersistentPreRunE = func(cmd *cobra.Command, args []string) error {
		err := prepare(cmd, args)
		if cmd.Name() == "guard" {
			return err // it must outlive its server
		}
		// Reading stops by itself. Printing, which may block on a pipe, does not.
		context.AfterFunc(cmd.Context(), func() {
			time.AfterFunc(grace, func() { os.Exit(int(finish(cmd, cmd.Context().Err()))) })
		})
		return err
	}
	return finish(root.ExecuteContextC(ctx))
}

// grace is how long a command has to clean up after a signal or its --timeout.
const grace = 2 * time.Second

func newRootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "rollcall",
		Short: "Say which MCP tools an OCI image declares",
		Long: `rollcall reads a published OCI image, without Docker, and says which MCP tools
the server inside declares, from which exact bytes.

IMAGE is a registry reference (host/repo:tag, repo@sha256:…), oci:DIR[:TAG],
oci-archive:FILE[:TAG] or docker-archive:FILE[:TAG].

Exit codes:
  0  answered; the claims hold; no difference
  1  a claim is false, or the images differ
  2  could not run
  3  cannot tell: the roster is absent or partial
  4  a digest, size or signature does not match`,
		Example: `  rollcall tools ghcr.io/acme/server:1.2
  rollcall verify --claim server.json
  rollcall diff ghcr.io/acme/server:1.2 ghcr.io/acme/server:latest
  rollcall table ghcr.io/acme/server --last 8`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("rollcall {{.Version}}\n")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error { return usageErrorf(cmd, "%w", err) })
	addTimeoutFlag(root)
	root.AddCommand(
		newToolsCommand(),
		newVerifyCommand(),
		newDiffCommand(),
		newTableCommand(),
		newPinCommand(),
		newHistoryCommand(),
		newReviewCommand(),
		newGuardCommand(),
		newInspectCommand(),
		newLsCommand(),
		newDuCommand(),
		newCatCommand(),
		newExtractCommand(),
		newCacheCommand(),
	)
	root.InitDefaultCompletionCmd()
	completion, _, _ := root.Find([]string{"completion"})
	completion.Example = `  source <(rollcall completion bash)
  rollcall completion fish > ~/.config/fish/completions/rollcall.fish`
	requireSubcommand(root)
	requireSubcommand(completion)
	return root
}

// requireSubcommand makes a mistyped subcommand an error in rollcall's style.
// With none at all, the group prints its help.
func requireSubcommand(group *cobra.Command) {
	group.Args = cobra.ArbitraryArgs
	group.SuggestionsMinimumDistance = 2
	group.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return cmd.Help()
		}
		err := fmt.Errorf("unknown command %q", args[0])
		if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
			return withHint(err, "did you mean %s?", term.List(near, "or"))
		}
		return usageErrorf(cmd, "%w", err)
	}
}
