package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rollcall/rollcall/cmd/rollcall/internal/term"
	"github.com/rollcall/rollcall/ociread"
	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/extract"
)

// sourceFlags say how to reach an image. Every command that reads one has them.
type sourceFlags struct {
	platform string // "" is the default, as ociread.Root.Select takes it
	insecure bool
	caFile   string
	noCache  bool
}

func (f *sourceFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.platform, "platform", "", "read the image for this `os/arch`, or \"all\" (default "+ociread.DefaultPlatform+")")
	flags.BoolVar(&f.insecure, "insecure", false, "allow plain HTTP and unverified certificates")
	flags.StringVar(&f.caFile, "ca-file", "", "also trust the certificates in this PEM `file`")
	flags.BoolVar(&f.noCache, "no-cache", false, "neither read nor write the cache")
	completeWith(cmd, "platform", "linux/amd64", "linux/arm64", extract.AllPlatforms)
}

// rosterFlags say how to read a roster from an image.
type rosterFlags struct {
	sourceFlags
	env             []string // NAME=value
	args            []string // what follows "--"; nil leaves the image's Cmd alone
	live            liveFlags
	static, emulate bool
	mountSpecs      []string
	mounts          map[string][]byte
	allLayers       bool
	marker          string
	file            string
}

func (f *rosterFlags) register(cmd *cobra.Command) {
	f.sourceFlags.register(cmd)
	flags := cmd.Flags()
	flags.StringArrayVarP(&f.env, "env", "e", nil, "start the server with `NAME=value`, or with NAME as it is set here (repeatable)")
	flags.StringArrayVar(&f.mountSpecs, "mount", nil, "give the server a copy of a file or folder, as `FILE:PATH` (repeatable)")
	flags.BoolVar(&f.static, "static", false, "only read the source, and never emulate")
	flags.BoolVar(&f.emulate, "emulate", false, "ask the server in the emulator, even if its source tells all")
	f.live.register(cmd)
	flags.BoolVar(&f.allLayers, "all-layers", false, "read every layer, base images too")
	flags.StringVar(&f.marker, "marker", "", "take the list called `NAME` in the source as the roster")
	flags.StringVar(&f.file, "file", "", "look for that list in the file whose path ends in `suffix`")
}

// parse completes the flags. It returns the arguments before "--", and keeps
// those after it for the server.
func (f *rosterFlags) parse(cmd *cobra.Command, args []string) ([]string, error) {
	for i, pair := range f.env {
		name, _, hasValue := strings.Cut(pair, "=")
		if name == "" {
			return nil, usageErrorf(cmd, "--env needs a name before the \"=\"")
		}
		if hasValue {
			continue
		}
		value, ok := os.LookupEnv(name)
		if !ok {
			// What was typed may be the secret itself, so it is not repeated.
			return nil, withHint(fmt.Errorf("--env number %d has no value, and names no variable that is set", i+1),
				"write --env NAME=value, or export NAME")
		}
		f.env[i] = name + "=" + value
	}
	if f.static && f.emulate || f.live.enabled && (f.static || f.emulate) {
		return nil, usageErrorf(cmd, "give only one of --static, --emulate and --live")
	}
	var err error
	if f.mounts, err = extract.ReadMounts(f.mountSpecs); err != nil {
		return nil, err
	}
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		args, f.args = args[:dash], append([]string{}, args[dash:]...)
	}
	return args, f.live.parse(cmd, args)
}

// reading returns the kind that the flags ask for, or "" to climb the ladder.
func (f *rosterFlags) reading() roster.Reading {
	switch {
	case f.static:
		return roster.Static
	case f.emulate:
		return roster.Emulated
	case f.live.enabled:
		return roster.Live
	}
	return ""
}

// operands checks a command's arguments against their names, as its usage line
// gives them: "IMAGE" is required, "[PATH]" optional and "IMAGE..." repeats.
// If the last name is "--", the arguments after a "--" are not counted.
func operands(names ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		names, passesOn := names, slices.Contains(names, "--")
		if passesOn {
			names = names[:len(names)-1]
			if dash := cmd.ArgsLenAtDash(); dash >= 0 {
				args = args[:dash]
			}
		}
		if len(args) < len(names) && !strings.HasPrefix(names[len(args)], "[") {
			return usageErrorf(cmd, "missing %s", strings.TrimSuffix(names[len(args)], "..."))
		}
		if len(args) > len(names) && !strings.Contains(strings.Join(names, ""), "...") {
			return usageErrorf(cmd, "unexpected argument %q", args[len(names)])
		}
		return nil
	}
}

// formatFlag adds --format. The first of the formats is the default.
func formatFlag(cmd *cobra.Command, formats ...string) *string {
	return choiceFlag(cmd, "format", "print as", formats...)
}

// choiceFlag adds a flag that takes one of the choices, by default the first.
// Its help is usage followed by the choices.
func choiceFlag(cmd *cobra.Command, name, usage string, choices ...string) *string {
	flag := &choice{value: choices[0], choices: choices}
	cmd.Flags().Var(flag, name, usage+" "+term.List(choices, "or"))
	completeWith(cmd, name, choices...)
	return &flag.value
}

type choice struct {
	value   string
	choices []string
}

func (c *choice) String() string { return c.value }
func (c *choice) Type() string   { return "string" }

func (c *choice) Set(value string) error {
	c.value = strings.ToLower(value)
	if !slices.Contains(c.choices, c.value) {
		return errors.New("choose " + term.List(c.choices, "or"))
	}
	return nil
}

func completeWith(cmd *cobra.Command, flag string, values ...string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)))
}

// addTimeoutFlag gives every command --timeout, as a deadline on its context.
func addTimeoutFlag(root *cobra.Command) {
	limit := root.PersistentFlags().Duration("timeout", 0, "give up after this long, such as 90s or 5m (default no limit)")
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		if *limit < 0 {
			return usageErrorf(cmd, "--timeout %s is negative", *limit)
		}
		if *limit > 0 {
			cause := withHint(fmt.Errorf("timed out after %s", *limit), "allow longer with --timeout")
			ctx, cancel := context.WithTimeoutCause(cmd.Context(), *limit, cause)
			context.AfterFunc(ctx, cancel)
			cmd.SetContext(ctx)
		}
		return nil
	}
}
