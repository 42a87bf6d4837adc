package sandbox

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

func findBubblewrap() (string, error) {
	path, err := exec.LookPath("bwrap")
	if err != nil {
		return "", &UnavailableError{
			Reason: "bwrap is not on PATH",
			Remedy: "install bubblewrap 0.8 or later, as with apt-get install bubblewrap",
		}
	}
	return path, nil
}

// Start fills a sandbox and starts the command in it. The sandbox is stopped
// when ctx ends, and must be closed in any case.
func Start(ctx context.Context, spec Spec) (*Process, error) {
	tree, err := survey(ctx, spec.Files)
	if err != nil {
		return nil, err
	}
	b, err := launch(spec, tree.size)
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancelCause(ctx)
	p := &Process{Stdin: b.stdin, Stdout: b.stdout, stop: stop, done: make(chan struct{}), spare: map[int][]*os.File{}}
	if err = b.prepare(ctx, spec, tree); err != nil {
		stop(err)
	}
	p.pid = b.pid
	go func() {
		defer close(p.done)
		p.err = b.supervise(ctx, spec)
	}()
	if err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

// A bubble is one run of bubblewrap.
type bubble struct {
	cmd *exec.Cmd
	// exited is closed when bubblewrap has.
	exited chan struct{}
	// These are our ends of its pipes. The command starts once gate is closed.
	stdin, stdout, stderr, info, gate *os.File
	// stage is the folder, at the top of the sandbox, that receives the image.
	stage string

	// init is a pidfd of the sandbox's first process, whose end ends all the rest.
	init int
	pid  int
	root *os.Root
	// imageFiles is how many files the root had when the command started.
	imageFiles uint64
}

// The files that bubblewrap inherits after the standard three, in order.
const (
	argsFD    = "3"
	seccompFD = "4"
	infoFD    = "5"
	gateFD    = "6"
)

func options(spec Spec, stage string, imageSize int64) []string {
	size := func(bytes int64) string { return strconv.FormatInt(bytes, 10) }
	args := []string{
		"--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL", "--seccomp", seccompFD,
		"--die-with-parent", "--new-session", "--info-fd", infoFD, "--block-fd", gateFD,
		"--uid", strconv.Itoa(spec.UID), "--gid", strconv.Itoa(spec.GID), "--hostname", "localhost",
		"--size", size(imageSize + spec.Disk), "--tmpfs", "/", "--dir", "/" + stage, "--proc", "/proc",
		// Bubblewrap's /dev is a tmpfs of unlimited size. 64 MiB is what Docker gives.
		"--dev", "/dev", "--size", size(64 << 20), "--tmpfs", "/dev/shm", "--remount-ro", "/dev",
		"--chdir", spec.Dir,
	}
	for _, pair := range spec.Env {
		if name, value, _ := strings.Cut(pair, "="); name != "" {
			args = append(args, "--setenv", name, value)
		}
	}
	return args
}

func launch(spec Spec, imageSize int64) (*bubble, error) {
	path, err := findBubblewrap()
	if err != nil {
		return nil, err
	}
	filter, err := seccompFilter()
	if err != nil {
		return nil, err
	}
	b := &bubble{stage: ".rollcall-" + rand.Text(), exited: make(chan struct{}), init: -1}
	args := options(spec, b.stage, imageSize)
	// A NUL would end an option early, and make the rest an option of its own.
	if slices.ContainsFunc(slices.Concat(args, spec.Args), func(arg string) bool { return strings.Contains(arg, "\x00") }) {
		return nil, errors.New("the image's command, environment or working folder holds a NUL byte")
	}

	// The options go by file, since any user can read a command line.
	var theirs descriptors
	defer theirs.close()
	theirs.pipeFrom(&b.stdin)
	theirs.pipeTo(&b.stdout)
	theirs.pipeTo(&b.stderr)
	theirs.holding([]byte(strings.Join(args, "\x00") + "\x00"))
	theirs.holding(filter)
	theirs.pipeTo(&b.info)
	theirs.pipeFrom(&b.gate)
	if err = theirs.err; err == nil {
		b.cmd = exec.Command(path, append([]string{"--args", argsFD, "--"}, spec.Args...)...)
		b.cmd.Stdin, b.cmd.Stdout, b.cmd.Stderr, b.cmd.ExtraFiles = theirs.files[0], theirs.files[1], theirs.files[2], theirs.files[3:]
		b.cmd.Env, b.cmd.Dir = []string{}, "/"
		b.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Credential: owner()}
		err = b.start()
	}
	if err != nil {
		(&descriptors{files: []*os.File{b.stdin, b.stdout, b.stderr, b.info, b.gate}}).close()
		return nil, &UnavailableError{Reason: err.Error(), Remedy: "check that any user may run " + path}
	}
	return b, nil
}

func (b *bubble) start() error {
	started := make(chan error)
	go func() {
		// The parent of --die-with-parent is the thread, which must not end early.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := b.cmd.Start()
		started <- err
		if err == nil {
			_ = b.cmd.Wait() // ProcessState says how it went
			close(b.exited)
		}
	}()
	return <-started
}

// prepare limits and fills the sandbox, then lets the command start.
func (b *bubble) prepare(ctx context.Context, spec Spec, tree *tree) error {
	pid, err := b.enter(ctx)
	if err != nil {
		return err
	}
	b.pid = pid
	if err := setLimits(pid); err != nil {
		return fmt.Errorf("limiting the sandbox: %w", err)
	}
	if err := tree.unpack(ctx, b.root, b.stage, spec); err != nil {
		return fmt.Errorf("unpacking the image: %w", err)
	}
	b.imageFiles = countFiles(b.root)
	return b.gate.Close()
}

// enter waits until bubblewrap has built the sandbox, and opens its root.
func (b *bubble) enter(ctx context.Context) (int, error) {
	defer context.AfterFunc(ctx, func() { b.info.Close() })()
	var info struct {
		PID int `json:"child-pid"`
	}
	if json.NewDecoder(b.info).Decode(&info) != nil {
		return 0, cmp.Or(context.Cause(ctx), b.refusal())
	}
	pidfd, err := unix.PidfdOpen(info.PID, 0)
	if err != nil {
		return 0, cmp.Or(context.Cause(ctx), b.refusal())
	}
	b.init = pidfd
	for patience := time.After(30 * time.Second); ; {
		// Until the sandbox is built, this is the host's root. Only the sandbox's
		// holds the stage, whose name is random.
		if root, err := os.OpenRoot(fmt.Sprintf("/proc/%d/root", info.PID)); err == nil {
			if _, err := root.Lstat(b.stage); err == nil {
				b.root = root
				return info.PID, nil
			}
			root.Close()
		}
		select {
		case <-time.After(time.Millisecond):
		case <-ctx.Done():
			return 0, context.Cause(ctx)
		case <-b.exited:
			return 0, b.refusal()
		case <-patience:
			return 0, &UnavailableError{Reason: "its root cannot be opened through /proc", Remedy: "run as a user other than root, with /proc mounted"}
		}
	}
}

// refusal reports why bubblewrap gave up before it had built the sandbox.
func (b *bubble) refusal() error {
	_ = b.stderr.SetReadDeadline(time.Now().Add(time.Second))
	said, _ := io.ReadAll(io.LimitReader(b.stderr, 1024))
	e := &UnavailableError{
		Reason: cmp.Or(strings.TrimSpace(string(said)), "bwrap failed"),
		Remedy: "allow unprivileged user namespaces on Linux 5.14 or later: sysctl user.max_user_namespaces must be above 0 and, " +
			"on Ubuntu, kernel.apparmor_restrict_unprivileged_userns must be 0; most containers forbid them",
	}
	if strings.Contains(e.Reason, "Unknown option") || strings.Contains(e.Reason, "setuid") {
		e.Remedy = "install bubblewrap 0.8 or later, without the setuid bit"
	}
	return e
}

// supervise runs until the command ends, passes a limit or is stopped, and then
// until nothing is left of the sandbox.
func (b *bubble) supervise(ctx context.Context, spec Spec) error {
	copied := make(chan struct{})
	go func() {
		defer close(copied)
		_, _ = io.Copy(spec.Stderr, b.stderr) // it ends with the sandbox
	}()
	err := b.watch(ctx, spec.Memory)
	if b.init >= 0 {
		_ = unix.PidfdSendSignal(b.init, unix.SIGKILL, nil, 0) // it may have ended
		for poll := []unix.PollFd{{Fd: int32(b.init), Events: unix.POLLIN}}; ; {
			if _, err := unix.Poll(poll, -1); !errors.Is(err, unix.EINTR) {
				break
			}
		}
		unix.Close(b.init)
	} else {
		// The command has not started, so nothing has left bubblewrap's group.
		_ = unix.Kill(-b.cmd.Process.Pid, unix.SIGKILL)
	}
	<-b.exited
	<-copied
	if b.root != nil {
		b.root.Close()
	}
	(&descriptors{files: []*os.File{b.stderr, b.info, b.gate}}).close()
	return err
}

// Unread reports whether a pipe holds bytes that its reader has not taken.
func Unread(pipe *os.File) bool {
	waiting := 0
	if raw, err := pipe.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { waiting, _ = unix.IoctlGetInt(int(fd), unix.TIOCINQ) })
	}
	return waiting > 0
}

// descriptors collects the files that a child inherits, and the first error.
type descriptors struct {
	files []*os.File
	err   error
}

func (d *descriptors) add(file *os.File, err error) {
	d.files, d.err = append(d.files, file), cmp.Or(d.err, err)
}

func (d *descriptors) pipeFrom(ours **os.File) {
	r, w, err := os.Pipe()
	*ours = w
	d.add(r, err)
}

func (d *descriptors) pipeTo(ours **os.File) {
	r, w, err := os.Pipe()
	*ours = r
	if credential := owner(); err == nil && credential != nil {
		// Opening /dev/stderr, as scripts do, needs the pipe's own permission.
		err = w.Chown(int(credential.Uid), int(credential.Gid))
	}
	d.add(w, err)
}

func (d *descriptors) holding(content []byte) {
	fd, err := unix.MemfdCreate("rollcall", unix.MFD_CLOEXEC)
	file := os.NewFile(uintptr(fd), "memfd")
	if err == nil {
		_, err = file.WriteAt(content, 0)
	}
	d.add(file, err)
}

func (d *descriptors) close() {
	for _, file := range d.files {
		file.Close()
	}
}
