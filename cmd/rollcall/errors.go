package main

// This file owns the style of errors and hints. An error says what failed and
// on what, and its hint says what to try:
//
//	rollcall: example.org/acme/server:1.2 has no linux/s390x image
//	hint: it offers linux/amd64 and linux/arm64; choose one with --platform

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rollcall/rollcall/cmd/rollcall/internal/term"
	"github.com/rollcall/rollcall/ociread"
	"github.com/rollcall/rollcall/roster"
)

// withHint adds to err what the user can try.
func withHint(err error, format string, args ...any) error {
	return &ociread.Error{Err: err, Advice: fmt.Sprintf(format, args...)}
}

// usageErrorf returns an error in the command line.
func usageErrorf(cmd *cobra.Command, format string, args ...any) error {
	return withHint(fmt.Errorf(format, args...), "see %s --help", cmd.CommandPath())
}

// finish prints the error that ended cmd, and returns the exit code.
func finish(cmd *cobra.Command, err error) exitCode {
	code := codeOf(err)
	if _, silent := errors.AsType[exitCode](err); silent || err == nil {
		return code
	}
	// Whatever was under way fails in words of its own when the context ends.
	if ctx := cmd.Context(); ctx != nil && ctx.Err() != nil && code == exitFailed {
		err = errors.New("interrupted")
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			err = context.Cause(ctx)
		}
	}
	printError(cmd, err)
	return code
}

// printError prints err and its hint to stderr.
func printError(cmd *cobra.Command, err error) {
	printMessage(cmd, term.Red, "rollcall:", err.Error())
	if hint := roster.Hint(err); hint != "" {
		printMessage(cmd, term.Cyan, "hint:", hint)
	}
}

// warnf prints to stderr something that does not stop the run.
func warnf(cmd *cobra.Command, format string, args ...any) {
	printMessage(cmd, term.Yellow, "warning:", fmt.Sprintf(format, args...))
}

// printMessage indents all lines but the first, so that text from a registry
// or a server cannot pass for a message of its own.
func printMessage(cmd *cobra.Command, style term.Style, label, text string) {
	p := term.NewPrinter(cmd.ErrOrStderr())
	first, rest, _ := strings.Cut(strings.TrimSpace(text), "\n")
	p.Printf("%s %s\n", p.Paint(style, label), first)
	if rest != "" {
		p.Paragraph("  ", rest)
	}
	_ = p.Flush() // there is nowhere left to report to
}
