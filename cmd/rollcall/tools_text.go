package main

import (
	"github.com/rollcall/rollcall/cmd/rollcall/internal/term"
)

// These are going: use p.Heading, p.Facts and Facts.Add.

func heading(p *term.Printer, format string, args ...any) { p.Heading(format, args...) }

type factSheet struct{ *term.Facts }

func newFactSheet(p *term.Printer) *factSheet { return &factSheet{p.Facts()} }

func (s *factSheet) add(label string, values ...string) { s.Add(label, values...) }
