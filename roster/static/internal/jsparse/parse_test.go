package jsparse

import (
	"errors"
	"strings"
	"testing"
	"time"
)

// What the lowered form means is tested in package js, by running it.

func TestIsModule(t *testing.T) {
	for text, want := range map[string]bool{
		"":                                    false,
		"require('a'); return":                false,
		"import('a')":                         false,
		"import 'a'":                          true,
		"\ufeff#!/bin/node\nexport {}":        true,
		"export function f() { using a = b }": true,
	} {
		file, err := Parse("a.js", []byte(text))
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		if head, _, _ := Split(file); (head != nil) != want {
			t.Errorf("%q is a module: %v, want %v", text, !want, want)
		}
	}
}

func TestErrors(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"a.js", "\r\nlet a = ;", "line 2: "},
		{"a.ts", "type A = 1\n\nlet a: = 1", "line 3: "},
		{"a.js", strings.Repeat("[", maxDepth+1), "brackets nest more than 10000 deep"},
		{"a.js", strings.Repeat("[];", maxBrackets+1), "more than 1000000 brackets"},
		{"a.ts", strings.Repeat("!", maxNesters+1), "more than 60000 operators"},
		{"a.ts", strings.Repeat(" ", maxTranslated+1), "larger than 2 MiB"},
	} {
		if _, err := Parse(c.name, []byte(c.text)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %.20q: error %v, want %q", c.name, c.text, err, c.want)
		}
	}
}

func TestSlowParsingIsGivenUp(t *testing.T) {
	defer func(limit time.Duration) { timeLimit = limit }(timeLimit)
	timeLimit = time.Millisecond
	for name, text := range map[string]string{
		"generics.ts": strings.Repeat("a<", 25_000) + "a",
		"scopes.js":   strings.Repeat("{var a;b;", 9000) + strings.Repeat("}", 9000),
	} {
		if _, err := Parse(name, []byte(text)); !errors.Is(err, ErrTooSlow) {
			t.Errorf("%s: error %v, want %v", name, err, ErrTooSlow)
		}
	}
}
