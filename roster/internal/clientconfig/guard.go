package clientconfig

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/roster/internal/dockerrun"
	"github.com/rollcall/rollcall/roster/internal/document"
)

// A Guard is a "rollcall guard" command line.
type Guard struct {
	// Server is a name in the lock file at Lock, which is "" for the default.
	Server, Lock string
	// Command is what follows "--".
	Command []string
}

// Guard returns the guard that the entry starts, or nil.
func (e Entry) Guard() *Guard {
	commands, _ := e.Commands() // Run reports the same error
	for _, argv := range append([][]string{e.Command}, commands...) {
		for i := 1; i < len(argv) && !dockerrun.IsEngine(argv[i-1]); i++ {
			if argv[i] == "guard" && dockerrun.Program(argv[i-1]) == "rollcall" {
				return parseGuard(argv[i+1:])
			}
		}
	}
	return nil
}

// parseGuard relies on each of the guard's flags taking a value.
func parseGuard(args []string) *Guard {
	g := &Guard{}
	if dash := slices.Index(args, "--"); dash >= 0 {
		args, g.Command = args[:dash], args[dash+1:]
	}
	for i := 0; i < len(args); i++ {
		flag, value, attached := strings.Cut(args[i], "=")
		if !strings.HasPrefix(flag, "--") {
			g.Server = args[i]
			continue
		}
		if !attached && i+1 < len(args) {
			i++
			value = args[i]
		}
		if flag == "--lock" {
			g.Lock = value
		}
	}
	return g
}

// Relaunch makes the entry, which is one of file's, run another image, and do so
// through a guard unless that is nil. After an error the file must be discarded.
func (e Entry) Relaunch(file *document.File, image string, guard *Guard) error {
	node, start, end, err := e.findImage()
	if err != nil {
		return err
	}
	if node.Text()[start:end] != image {
		if err := file.SetText(node, start, end, image); err != nil {
			return err
		}
	}
	if guard == nil {
		return nil
	}
	items, list := []any{"rollcall", "guard", guard.Server, "--lock", guard.Lock, "--"}, e.command
	if !list.Is(document.List) {
		if !e.args.Is(document.List) || len(e.args.Items()) == 0 || isCommandLine(e.Command[0]) {
			return fmt.Errorf("%w, because its command line is one string", document.ErrUnsafe)
		}
		if err := file.Set(e.command, items[0]); err != nil {
			return err
		}
		items, list = append(items[1:], e.Command[0]), e.args
	}
	for _, item := range list.Items() {
		items = append(items, item)
	}
	return file.SetItems(list, items)
}

// findImage returns the node that spells the entry's image, and where in its text.
func (e Entry) findImage() (node *document.Node, start, end int, err error) {
	run, err := e.Run()
	if err != nil {
		return nil, 0, 0, err
	}
	nodes := slices.DeleteFunc(slices.Concat([]*document.Node{e.command}, e.command.Items(), []*document.Node{e.args}, e.args.Items()),
		func(n *document.Node) bool {
			return !n.Is(document.String) && !n.Is(document.Number) && !n.Is(document.Bool)
		})
	if at := len(nodes) - len(run.Args) - 1; at > 0 && nodes[at].Text() == run.Image {
		return nodes[at], 0, len(run.Image), nil
	}
	// It is a word of a script.
	found := 0
	for _, n := range nodes {
		text := n.Text()
		for offset := 0; ; offset += len(run.Image) {
			next := strings.Index(text[offset:], run.Image)
			if next < 0 {
				break
			}
			offset += next
			if edges := text[max(0, offset-1):min(len(text), offset+len(run.Image)+1)]; strings.Trim(edges, " \t\n\"';") == run.Image {
				node, start, end, found = n, offset, offset+len(run.Image), found+1
			}
		}
	}
	if found != 1 {
		return nil, 0, 0, fmt.Errorf("%w, because its script does not spell the image exactly once", document.ErrUnsafe)
	}
	return node, start, end, nil
}
