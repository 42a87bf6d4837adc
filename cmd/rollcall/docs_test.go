package main

// The manual is tested. In README.md and docs/:
//
//   - The "console" blocks of a page run in one shell, in a folder that holds a
//     copy of testdata, and must print what they show. A line of "..." stands for
//     any lines, and "…" for any text within a line. "$ cat FILE" creates a file
//     that does not exist yet from the text shown.
//   - In other blocks, and in each command's help, a rollcall command line must
//     have a real command, real flags and the right operands.
//   - A link to another page must lead to one.

import (
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
	"mvdan.cc/sh/v3/syntax"
)

const projectRoot = "../.."

func TestDocs(t *testing.T) {
	pages, err := filepath.Glob(filepath.Join(projectRoot, "docs", "*.md"))
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range append(pages, filepath.Join(projectRoot, "README.md")) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			page := readPage(t, path)
			for _, link := range page.links {
				if _, err := os.Stat(filepath.Join(filepath.Dir(path), link)); err != nil {
					t.Errorf("broken link: %v", err)
				}
			}
			checkCommandLines(t, page.otherCode)
			t.Parallel()
			runSession(t, page.session)
		})
	}
}

func TestReadmeLinksEveryPage(t *testing.T) {
	pages, err := fs.Glob(os.DirFS(projectRoot), "docs/*.md")
	if err != nil {
		t.Fatal(err)
	}
	links := readPage(t, filepath.Join(projectRoot, "README.md")).links
	for _, page := range pages {
		if !slices.Contains(links, page) {
			t.Errorf("README.md does not link to %s", page)
		}
	}
}

func TestHelpExamples(t *testing.T) {
	root := newRootCommand()
	for _, cmd := range append(root.Commands(), root) {
		if cmd.Example == "" {
			t.Errorf("%s has no examples", cmd.CommandPath())
		}
		checkCommandLines(t, cmd.Example)
	}
}

func TestEveryFlagIsDocumented(t *testing.T) {
	pages, err := filepath.Glob(filepath.Join(projectRoot, "docs", "*.md"))
	if err != nil {
		t.Fatal(err)
	}
	var manual string
	for _, page := range pages {
		manual += readFile(t, page)
	}
	for _, cmd := range newRootCommand().Commands() {
		if !strings.Contains(manual, "\n## "+cmd.Name()+"\n") {
			t.Errorf("the manual has no section on %s", cmd.Name())
		}
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if !flag.Hidden && !regexp.MustCompile("--"+flag.Name+`[^a-z-]`).MatchString(manual) {
				t.Errorf("the manual does not mention %s --%s", cmd.Name(), flag.Name)
			}
		})
	}
}

type docPage struct {
	session   []exchange
	otherCode string
	links     []string
}

// An exchange is a command and what it prints.
type exchange struct {
	command, output string
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func readPage(t *testing.T, path string) docPage {
	var page docPage
	source := []byte(readFile(t, path))
	document := goldmark.DefaultParser().Parse(text.NewReader(source))
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Link:
			if target, _, _ := strings.Cut(string(node.Destination), "#"); !strings.Contains(target, ":") {
				page.links = append(page.links, target)
			}
		case *ast.FencedCodeBlock:
			switch code := string(node.Lines().Value(source)); string(node.Language(source)) {
			case "console":
				page.session = append(page.session, exchanges(t, code)...)
			case "sh", "yaml":
				page.otherCode += code
			}
		}
		return ast.WalkContinue, nil
	})
	return page
}

func exchanges(t *testing.T, block string) []exchange {
	var all []exchange
	for line := range strings.Lines(block) {
		command, prompted := strings.CutPrefix(line, "$ ")
		switch last := len(all) - 1; {
		case prompted:
			all = append(all, exchange{command: command})
		case last < 0:
			t.Fatalf("a console block starts without a prompt: %s", line)
		case strings.HasSuffix(all[last].command, "\\\n"):
			all[last].command += line
		default:
			all[last].output += line
		}
	}
	return all
}

var catOfFile = regexp.MustCompile(`^cat ([\w./-]+)\n$`)

func runSession(t *testing.T, session []exchange) {
	if len(session) == 0 {
		return
	}
	if runtime.GOOS == "windows" {
		t.Skip("the examples need a POSIX shell")
	}
	const separator = "<end of output>\n"
	var script strings.Builder
	for _, e := range session {
		if file := catOfFile.FindStringSubmatch(e.command); file != nil {
			fmt.Fprintf(&script, "[ -e %[1]s ] || { mkdir -p $(dirname %[1]s); cat >%[1]s; } <<'END OF FILE'\n%[2]sEND OF FILE\n", file[1], e.output)
		}
		// The status is kept for a following "echo $?".
		fmt.Fprintf(&script, "%sstatus=$?; printf '%s'; (exit $status)\n", e.command, separator)
	}
	dir := t.TempDir()
	if err := os.CopyFS(filepath.Join(dir, "testdata"), os.DirFS(filepath.Join(projectRoot, "testdata"))); err != nil {
		t.Fatal(err)
	}
	offline := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("an example needs %s; put it in an sh block", r.Host)
		w.WriteHeader(http.StatusForbidden)
	}))
	defer offline.Close()
	shell := exec.CommandContext(t.Context(), "sh", "-c", script.String())
	shell.Dir = dir
	shell.Env = []string{
		"PATH=" + os.Getenv("PATH"), "GORACE=" + os.Getenv("GORACE"), "HOME=" + dir,
		"HTTP_PROXY=" + offline.URL, "HTTPS_PROXY=" + offline.URL,
	}
	out, _ := shell.CombinedOutput() // an example may end in any status
	outputs := strings.Split(string(out), separator)
	if len(outputs) != len(session)+1 {
		t.Fatalf("the shell ended early:\n%s", out)
	}
	for i, e := range session {
		if !outputPattern(e.output).MatchString(strings.TrimRight(outputs[i], "\n") + "\n") {
			t.Errorf("$ %sprinted:\n%sthe page shows:\n%s", e.command, outputs[i], e.output)
		}
	}
}

func outputPattern(shown string) *regexp.Regexp {
	pattern := "^"
	for line := range strings.Lines(strings.TrimRight(shown, "\n") + "\n") {
		if strings.TrimSpace(line) == "..." {
			pattern += `(.*\n)*`
		} else {
			pattern += strings.ReplaceAll(regexp.QuoteMeta(line), "…", ".*")
		}
	}
	return regexp.MustCompile(pattern + "$")
}

// commandLine also finds a command in a step of a CI job.
var commandLine = regexp.MustCompile(`(?m)^\s*(?:- )?(?:run: )?(rollcall (?:.*\\\n)*.*)$`)

func checkCommandLines(t *testing.T, code string) {
	t.Helper()
	expression := regexp.MustCompile(`\$\{\{.*?\}\}`)
	for _, line := range commandLine.FindAllStringSubmatch(expression.ReplaceAllString(code, "VALUE"), -1) {
		if err := checkCommandLine(line[1]); err != nil {
			t.Errorf("%s: %v", line[1], err)
		}
	}
}

func checkCommandLine(line string) error {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return err
	}
	var args []string
	syntax.Walk(file, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok && args == nil {
			for _, word := range call.Args {
				args = append(args, strings.Trim(line[word.Pos().Offset():word.End().Offset()], `"'`))
			}
		}
		return args == nil
	})
	root := newRootCommand()
	root.InitDefaultVersionFlag()
	cmd, rest, err := root.Find(args[1:])
	if err != nil {
		return err
	}
	cmd.InitDefaultHelpFlag()
	if err := cmd.ParseFlags(rest); err != nil || cmd.Flags().Changed("help") {
		return err
	}
	if cmd.HasSubCommands() && cmd.Flags().NArg() > 0 {
		return fmt.Errorf("unknown command %q", cmd.Flags().Arg(0))
	}
	return cmd.ValidateArgs(cmd.Flags().Args())
}
