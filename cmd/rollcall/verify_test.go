package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/text/encoding/unicode"
)

func init() {
	scriptCommands["resave"] = resaveCommand
	scriptCommands["same"] = sameCommand
}

// eachFile calls visit with the path within a folder, and the content, of its files.
func eachFile(ts *testscript.TestScript, folder string, visit func(path, text string)) {
	ts.Check(fs.WalkDir(os.DirFS(ts.MkAbs(folder)), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			visit(path, ts.ReadFile(filepath.Join(folder, path)))
		}
		return err
	}))
}

// resave FORMS FOLDER COPY copies a folder's files as an editor saves them. FORMS
// has any of bom, crlf and utf16.
func resaveCommand(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) != 3 {
		ts.Fatalf("usage: resave FORMS FOLDER COPY")
	}
	eachFile(ts, args[1], func(path, text string) {
		if strings.Contains(args[0], "crlf") {
			text = strings.ReplaceAll(text, "\n", "\r\n")
		}
		if strings.Contains(args[0], "bom") {
			text = "\ufeff" + text
		}
		if strings.Contains(args[0], "utf16") {
			text, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		}
		path = ts.MkAbs(filepath.Join(args[2], path))
		ts.Check(os.MkdirAll(filepath.Dir(path), 0o777))
		ts.Check(os.WriteFile(path, []byte(text), 0o666))
	})
}

// same FOLDER WANT checks that each file of FOLDER has the bytes of that in WANT.
func sameCommand(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) != 2 {
		ts.Fatalf("usage: same FOLDER WANT")
	}
	eachFile(ts, args[0], func(path, text string) {
		if text != ts.ReadFile(filepath.Join(args[1], path)) {
			ts.Fatalf("%s is not as wanted:\n%s", path, text)
		}
	})
}
