package kernel

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/memory"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/overlay"
)

// machineFiles are those that a runtime or the kernel provides, and that never change.
var machineFiles = map[string]string{
	"/etc/hostname":    hostname + "\n",
	"/etc/hosts":       "127.0.0.1\tlocalhost\n::1\tlocalhost ip6-localhost ip6-loopback\n",
	"/etc/resolv.conf": "nameserver 127.0.0.1\n",

	"/proc/cpuinfo": "processor\t: 0\nmodel name\t: rollcall\ncpu MHz\t\t: 4000.000\nphysical id\t: 0\ncore id\t\t: 0\ncpu cores\t: 1\n\n",
	"/proc/loadavg": "0.00 0.00 0.00 1/1 1\n",
	"/proc/meminfo": fmt.Sprintf("MemTotal: %d kB\nMemFree: %[2]d kB\nMemAvailable: %[2]d kB\n"+
		"Buffers: 0 kB\nCached: 0 kB\nActive: 0 kB\nInactive: 0 kB\nShmem: 0 kB\nSwapTotal: 0 kB\nSwapFree: 0 kB\n", totalMemory>>10, totalMemory>>11),
	"/proc/mounts":  mountTable,
	"/proc/stat":    fmt.Sprintf("cpu  0 0 0 0 0 0 0 0 0 0\ncpu0 0 0 0 0 0 0 0 0 0 0\nbtime %.0f\n", (bootTime - uptimeAtBoot).Seconds()),
	"/proc/uptime":  fmt.Sprintf("%.2f 0.00\n", uptimeAtBoot.Seconds()),
	"/proc/version": "Linux version " + release + "\n",

	"/proc/sys/kernel/osrelease":     release + "\n",
	"/proc/sys/net/core/somaxconn":   "4096\n",
	"/proc/sys/vm/overcommit_memory": "0\n",

	"/sys/devices/system/cpu/online":   "0\n",
	"/sys/devices/system/cpu/possible": "0\n",
	"/sys/devices/system/cpu/present":  "0\n",
}

const mountTable = "overlay / overlay rw 0 0\nproc /proc proc rw 0 0\n"

func (k *Kernel) addSystemFiles() {
	folder := func(name string) *overlay.Node {
		return k.files.Root.Link(name, k.files.NewNode(overlay.Directory, 0o755))
	}
	k.proc = folder("proc")
	k.addLink(k.proc, "self", "").Refresh = func(n *overlay.Node) { n.Target = strconv.Itoa(int(k.current.pid)) }
	k.addLink(k.proc, "thread-self", "self")
	folder("sys")
	dev := folder("dev")
	random := &device{fill: func(p []byte) { copy(p, k.randomBytes(word(len(p)))) }}
	devices := map[string]stream{"null": &device{}, "zero": zeroDevice, "random": random, "urandom": random, "tty": nil}
	for _, name := range slices.Sorted(maps.Keys(devices)) {
		dev.Link(name, k.files.NewNode(overlay.Device, 0o666)).Special = devices[name]
	}
	k.addLink(dev, "fd", "/proc/self/fd")
	for fd, name := range []string{"stdin", "stdout", "stderr"} {
		k.addLink(dev, name, "/proc/self/fd/"+strconv.Itoa(fd))
	}
	k.files.MakeAll("/dev/shm").Permissions = 0o1777
	k.files.MakeAll("/tmp").Permissions = 0o1777
	k.files.MakeAll("/sys/devices/system/cpu/cpu0")
	for _, name := range slices.Sorted(maps.Keys(machineFiles)) {
		k.addFile(name, []byte(machineFiles[name]))
	}
	for _, name := range slices.Sorted(maps.Keys(k.config.Mounts)) {
		k.addFile(name, k.config.Mounts[name])
	}
}

func (k *Kernel) addFile(name string, content []byte) {
	k.files.MakeAll(path.Dir(name)).Link(path.Base(name), k.files.NewNode(overlay.Regular, 0o644)).SetContent(content)
}

func (k *Kernel) addLink(dir *overlay.Node, name, target string) *overlay.Node {
	link := dir.Link(name, k.files.NewNode(overlay.Symlink, 0o777))
	link.Target = target
	return link
}

// procFiles are those of /proc/PID.
var procFiles = map[string]func(*process) string{
	"cgroup":  func(*process) string { return "0::/\n" },
	"cmdline": func(p *process) string { return p.textAt(p.image.arguments) },
	"comm":    func(p *process) string { return p.command() + "\n" },
	"environ": func(p *process) string { return p.textAt(p.image.environment) },
	"maps":    (*process).describeMappings,
	"mountinfo": func(*process) string {
		return "1 0 0:1 / / rw - overlay overlay rw\n2 1 0:2 / /proc rw - proc proc rw\n"
	},
	"mounts": func(*process) string { return mountTable },
	"stat": func(p *process) string {
		return fmt.Sprintf("%d (%s) R %d %d %d 0 -1 0 0 0 0 0 %d 0 0 0 20 0 %d 0 %d %d %d %d 0 0 %d%s\n",
			p.pid, p.command(), p.parentID(), p.group, p.session, ticks(p.k.busy()), len(p.threads), ticks(uptimeAtBoot),
			residentSize, residentSize/memory.PageSize, unlimited, p.image.arguments[0], strings.Repeat(" 0", 24))
	},
	"statm": func(*process) string { return fmt.Sprintf("%d %[1]d 0 0 0 0 0\n", residentSize/memory.PageSize) },
	"status": func(p *process) string {
		return fmt.Sprintf("Name:\t%s\nState:\tR (running)\nTgid:\t%d\nPid:\t%[2]d\nPPid:\t%d\nTracerPid:\t0\n"+
			"Uid:\t%d\t%[4]d\t%[4]d\t%[4]d\nGid:\t%d\t%[5]d\t%[5]d\t%[5]d\nVmRSS:\t%d kB\nThreads:\t%d\n",
			p.command(), p.pid, p.parentID(), p.uid, p.gid, residentSize>>10, len(p.threads))
	},
}

// residentSize is the memory that every process is said to use.
const residentSize = 64 << 20

// addProcFiles makes /proc/PID, whose entries are made anew each time that it is entered.
func (p *process) addProcFiles() {
	k := p.k
	p.procDir = k.proc.Link(strconv.Itoa(int(p.pid)), k.files.NewNode(overlay.Directory, 0o555))
	add := func(name string, kind overlay.Type, refresh func(*overlay.Node)) {
		p.procDir.Link(name, k.files.NewNode(kind, 0o555)).Refresh = func(n *overlay.Node) {
			// A guest can keep a name for the node after the process has gone.
			if p.image != nil {
				refresh(n)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(procFiles)) {
		add(name, overlay.Regular, func(n *overlay.Node) {
			text := procFiles[name](p)
			k.pool.Work += 20 * int64(len(text))
			n.Content().Truncate(0)
			n.Content().Write([]byte(text), 0)
		})
	}
	add("exe", overlay.Symlink, func(n *overlay.Node) { standFor(n, p.image.executable) })
	add("cwd", overlay.Symlink, func(n *overlay.Node) { standFor(n, p.cwd) })
	add("fd", overlay.Directory, func(dir *overlay.Node) {
		k.empty(dir)
		for fd, d := range p.descriptors {
			if d.file != nil {
				standFor(k.addLink(dir, strconv.Itoa(fd), ""), d.file.node)
			}
		}
	})
	add("task", overlay.Directory, func(dir *overlay.Node) {
		k.empty(dir)
		for _, t := range p.threads {
			k.addLink(dir, strconv.Itoa(int(t.id)), "..")
		}
	})
}

func standFor(link, node *overlay.Node) {
	link.Stands, link.Target = node, node.Path()
	if link.Target == "" {
		link.Target = fmt.Sprintf("pipe:[%d]", node.Inode)
	}
}

// empty unlinks all that is in a folder of /proc/PID, and frees what was generated.
func (k *Kernel) empty(dir *overlay.Node) {
	for _, name := range dir.Names() {
		dir.Unlink(name)
	}
}

func (p *process) removeProcFiles() {
	for _, name := range p.procDir.Names() {
		switch n := p.procDir.Child(name); {
		case n.Refresh == nil:
		case n.Type == overlay.Directory:
			p.k.empty(n)
		case n.Type == overlay.Regular:
			n.Content().Truncate(0)
		}
	}
	p.k.empty(p.procDir)
	p.k.proc.Unlink(strconv.Itoa(int(p.pid)))
}

func (p *process) command() string {
	name := p.threads[0].name
	return name[:min(len(name), 15)]
}

func (p *process) textAt(extent [2]word) string {
	text := make([]byte, extent[1]-extent[0])
	_ = p.memory().Read(extent[0], text) // a process may unmap its own arguments
	return string(text)
}

func (p *process) describeMappings() string {
	var text strings.Builder
	for _, r := range p.memory().Regions() {
		permissions := []byte("---p")
		for i, letter := range []byte("rwx") {
			if r.Protection>>i&1 != 0 {
				permissions[i] = letter
			}
		}
		if r.Shared {
			permissions[3] = 's'
		}
		fmt.Fprintf(&text, "%08x-%08x %s %08x 00:01 %d %.255s\n", r.Start, r.End, permissions, r.Offset, when(r.File != nil, 1), r.Name)
	}
	return text.String()
}
