package kernel

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/engine"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/errno"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/halt"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/memory"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/overlay"
)

// An image is the memory of a running program.
type image struct {
	code  *engine.Cache
	users int
	program
}

// A program is what exec loaded.
type program struct {
	executable *overlay.Node
	// arguments and environment are ranges of the first stack.
	arguments, environment [2]word
	breakStart, breakEnd   word
}

func (k *Kernel) newImage(space *memory.Space, p program) *image {
	return &image{code: engine.NewCache(space, k.config.Architecture.Translate, &k.translated), program: p}
}

func (p *process) leaveImage() {
	if p.image != nil {
		p.image.users--
		if p.image.users == 0 {
			p.image.code.Release()
		}
	}
	p.image, p.borrowing = nil, false
}

// A StartError says why the first program could not be started.
type StartError struct {
	Program string
	Err     error
}

func (e *StartError) Error() string {
	return fmt.Sprintf("the image's command cannot be started: %s: %v", e.Program, e.Err)
}

func (e *StartError) Unwrap() error { return e.Err }

func (k *Kernel) startFirstProcess() {
	c := k.config
	p := k.newProcess(nil, inherited{
		group: 1, session: 1, uid: c.UID, gid: c.GID, cwd: k.files.MakeAll(c.Dir), umask: 0o022, limits: defaultLimits,
	})
	k.current = p.newThread(p.pid, engine.State{})
	p.connectStdio()
	failure := errno.ENOENT
	for _, candidate := range searchPath(c.Args[0], c.Env) {
		e := attempt(func() { k.current.exec(candidate, c.Args, c.Env) })
		if e == 0 {
			return
		}
		if e != errno.ENOENT && e != errno.ENOTDIR {
			failure = e
		}
	}
	halt.With(&StartError{Program: c.Args[0], Err: failure})
}

// searchPath lists the places in which a runtime looks for a command.
func searchPath(command string, env []string) (candidates []string) {
	if strings.Contains(command, "/") {
		return []string{command}
	}
	for _, pair := range env {
		if folders, ok := strings.CutPrefix(pair, "PATH="); ok {
			for folder := range strings.SplitSeq(folders, ":") {
				candidates = append(candidates, cmp.Or(folder, ".")+"/"+command)
			}
		}
	}
	return candidates
}

// maxArguments bounds the arguments and the environment together, as Linux does.
const maxArguments = stackSize / 4

func (t *thread) execve(name, argv, envp word) word {
	room := maxArguments
	list := func(address word) (texts []string) {
		for ; address != 0 && t.load(address, 8) != 0; address += 8 {
			text := t.loadString(t.load(address, 8), room, errno.E2BIG)
			room -= len(text) + 9
			texts = append(texts, text)
		}
		return texts
	}
	t.exec(t.loadPath(name), list(argv), list(envp))
	return 0
}

// exec replaces the process's program, or fails and leaves it as it was.
func (t *thread) exec(name string, args, env []string) {
	if len(args) == 0 {
		args = []string{""}
	}
	node, args := t.followScripts(name, args)
	main := t.readELF(node)
	var interpreter *elfFile
	if main.interpreter != "" {
		interpreter = t.readELF(t.executable(main.interpreter))
	}
	size := len(name)
	for _, text := range slices.Concat(args, env) {
		size += len(text) + 9
	}
	failIf(size > maxArguments, errno.E2BIG)

	for _, other := range slices.Clone(t.threads) {
		if other != t {
			other.end()
		}
	}
	t.leaveImage()
	t.image = t.k.newImage(t.k.pool.NewSpace(), program{executable: node})
	t.image.users++
	t.id, t.name, t.clearOnExit, t.altStack = t.pid, path.Base(name), 0, signalStack{}
	for fd, d := range t.descriptors {
		if d.closeOnExec {
			t.drop(fd)
		}
	}
	for signal, action := range t.actions {
		t.actions[signal] = signalAction{Handler: when(action.Handler == ignoreSignal, action.Handler)}
	}
	if attempt(func() { t.start(main, interpreter, name, args, env) }) != 0 {
		t.exit(sigSegv)
	}
}

func (t *thread) executable(name string) *overlay.Node {
	node := t.walk(t.cwd, name, true).Node
	failIf(node == nil, errno.ENOENT)
	failIf(node.Type != overlay.Regular || node.Permissions&0o111 == 0, errno.EACCES)
	return node
}

// followScripts returns the binary that runs a file, with the arguments that "#!" lines add.
func (t *thread) followScripts(name string, args []string) (*overlay.Node, []string) {
	const maxDepth, maxLine = 5, 256
	for range maxDepth {
		node := t.executable(name)
		head := make([]byte, maxLine)
		n, _ := node.Content().ReadAt(head, 0)
		line, _, _ := bytes.Cut(head[:n], []byte("\n"))
		rest, isScript := strings.CutPrefix(string(line), "#!")
		if !isScript {
			return node, args
		}
		words := []string{strings.Trim(rest, " \t")}
		if i := strings.IndexAny(words[0], " \t"); i >= 0 {
			words = []string{words[0][:i], strings.TrimLeft(words[0][i:], " \t")}
		}
		failIf(words[0] == "", errno.ENOEXEC)
		name, args = words[0], slices.Concat(words, []string{name}, args[1:])
	}
	panic(errno.ELOOP)
}
