package kernel

import (
	"github.com/rollcall/rollcall/roster/live/internal/emulator/errno"
)

// A call is one row of the table of system calls.
type call struct {
	name         string
	amd64, arm64 word
	// handler is a function of a thread and some words, or the errno of a refusal.
	handler any
}

// none is the number of a call that arm64 lacks.
const none = ^word(0)

// succeed is for a call whose effect no program here could observe.
func succeed(*thread) word { return 0 }

// calls returns the table. A call that is not in it stops the machine, as does a
// form of one that its handler does not know.
func calls() []call {
	const cwd = atWorkingDir
	type t = *thread
	return []call{
		// Descriptors.
		{"read", 0, 63, t.read},
		{"write", 1, 64, t.write},
		{"pread64", 17, 67, t.pread},
		{"pwrite64", 18, 68, t.pwrite},
		{"readv", 19, 65, t.readv},
		{"writev", 20, 66, t.writev},
		{"preadv", 295, 69, t.preadv},
		{"pwritev", 296, 70, t.pwritev},
		{"lseek", 8, 62, t.lseek},
		{"sendfile", 40, 71, t.sendfile},
		{"close", 3, 57, t.close},
		{"close_range", 436, 436, t.closeRange},
		{"dup", 32, 23, func(t t, fd word) word { return t.install(t.file(fd), 0, false) }},
		{"dup2", 33, none, t.dup2},
		{"dup3", 292, 24, t.dup3},
		{"fcntl", 72, 25, t.fcntl}, // partly: every lock is granted
		{"ioctl", 16, 29, t.ioctl}, // partly: there are no terminals
		{"pipe", 22, none, func(t t, fds word) word { return t.pipe2(fds, 0) }},
		{"pipe2", 293, 59, t.pipe2},
		{"eventfd", 284, none, func(t t, count word) word { return t.eventfd(count, 0) }},
		{"eventfd2", 290, 19, t.eventfd},
		{"inotify_init", 253, none, func(t t) word { return t.inotifyInit(0) }},
		{"inotify_init1", 294, 26, t.inotifyInit}, // partly: it never fires
		{"inotify_add_watch", 254, 27, t.inotifyAddWatch},
		{"inotify_rm_watch", 255, 28, succeed},

		// Names.
		{"open", 2, none, func(t t, path, flags, mode word) word { return t.openat(cwd, path, flags, mode) }},
		{"creat", 85, none, func(t t, path, mode word) word {
			return t.openat(cwd, path, openCreate|openWriteOnly|openTruncate, mode)
		}},
		{"openat", 257, 56, t.openat},
		{"memfd_create", 319, 279, t.memfdCreate},
		{"getdents64", 217, 61, t.getdents},
		{"getcwd", 79, 17, t.getcwd},
		{"chdir", 80, 49, func(t t, path word) word { return t.chdir(t.node(cwd, path, 0)) }},
		{"fchdir", 81, 50, func(t t, fd word) word { return t.chdir(t.file(fd).node) }},
		{"mkdir", 83, none, func(t t, path, mode word) word { return t.mkdirat(cwd, path, mode) }},
		{"mkdirat", 258, 34, t.mkdirat},
		{"mknod", 133, none, func(t t, path, mode word) word { return t.mknodat(cwd, path, mode) }},
		{"mknodat", 259, 33, t.mknodat},
		{"rmdir", 84, none, func(t t, path word) word { return t.unlinkat(cwd, path, atRemoveDir) }},
		{"unlink", 87, none, func(t t, path word) word { return t.unlinkat(cwd, path, 0) }},
		{"unlinkat", 263, 35, t.unlinkat},
		{"rename", 82, none, func(t t, from, to word) word { return t.renameat(cwd, from, cwd, to, 0) }},
		{"renameat", 264, 38, func(t t, fromDir, from, toDir, to word) word { return t.renameat(fromDir, from, toDir, to, 0) }},
		{"renameat2", 316, 276, t.renameat},
		{"link", 86, none, func(t t, from, to word) word { return t.linkat(cwd, from, cwd, to, 0) }},
		{"linkat", 265, 37, t.linkat},
		{"symlink", 88, none, func(t t, target, path word) word { return t.symlinkat(target, cwd, path) }},
		{"symlinkat", 266, 36, t.symlinkat},
		{"readlink", 89, none, func(t t, path, buffer, size word) word { return t.readlinkat(cwd, path, buffer, size) }},
		{"readlinkat", 267, 78, t.readlinkat},

		// Attributes. Partly: of permissions, only that to execute is enforced.
		{"stat", 4, none, func(t t, path, buffer word) word { return t.fstatat(cwd, path, buffer, 0) }},
		{"lstat", 6, none, func(t t, path, buffer word) word { return t.fstatat(cwd, path, buffer, atNoFollow) }},
		{"fstat", 5, 80, func(t t, fd, buffer word) word { return t.stat(t.file(fd).node, buffer) }},
		{"newfstatat", 262, 79, t.fstatat},
		{"statfs", 137, 43, func(t t, path, buffer word) word { return t.statfs(t.node(cwd, path, 0), buffer) }},
		{"fstatfs", 138, 44, func(t t, fd, buffer word) word { return t.statfs(t.file(fd).node, buffer) }},
		{"access", 21, none, func(t t, path, mode word) word { return t.faccessat(cwd, path, mode, 0) }},
		{"faccessat", 269, 48, func(t t, dir, path, mode word) word { return t.faccessat(dir, path, mode, 0) }},
		{"faccessat2", 439, 439, t.faccessat},
		{"chmod", 90, none, func(t t, path, mode word) word { return chmod(t.node(cwd, path, 0), mode) }},
		{"fchmod", 91, 52, func(t t, fd, mode word) word { return chmod(t.file(fd).node, mode) }},
		{"fchmodat", 268, 53, func(t t, dir, path, mode word) word { return chmod(t.node(dir, path, 0), mode) }},
		{"chown", 92, none, func(t t, path, uid, gid word) word { return chown(t.node(cwd, path, 0), uid, gid) }},
		{"lchown", 94, none, func(t t, path, uid, gid word) word { return chown(t.node(cwd, path, atNoFollow), uid, gid) }},
		{"fchown", 93, 55, func(t t, fd, uid, gid word) word { return chown(t.file(fd).node, uid, gid) }},
		{"fchownat", 260, 54, func(t t, dir, path, uid, gid, flags word) word { return chown(t.node(dir, path, flags), uid, gid) }},
		{"utimensat", 280, 88, t.utimensat},
		{"truncate", 76, 45, func(t t, path, size word) word { return t.truncate(t.node(cwd, path, 0), size) }},
		{"ftruncate", 77, 46, t.ftruncate},
		{"fallocate", 285, 47, t.fallocate},
		{"umask", 95, 166, t.setUmask},
		{"flock", 73, 32, succeed},
		{"fsync", 74, 82, succeed},
		{"fdatasync", 75, 83, succeed},
		{"sync", 162, 81, succeed},
		{"fadvise64", 221, 223, succeed},
		{"readahead", 187, 213, succeed},

		// Waiting for descriptors.
		{"poll", 7, none, t.poll},
		{"ppoll", 271, 73, t.ppoll},
		{"select", 23, none, t.selectLegacy},
		{"pselect6", 270, 72, t.pselect},
		{"epoll_create", 213, none, func(t t) word { return t.epollCreate(0) }},
		{"epoll_create1", 291, 20, t.epollCreate},
		{"epoll_ctl", 233, 21, t.epollControl},
		{"epoll_wait", 232, none, func(t t, fd, events, room, ms word) word { return t.epollWait(fd, events, room, ms, 0) }},
		{"epoll_pwait", 281, 22, t.epollWait},

		// Sockets. Partly: there is only a loopback, and it carries no UDP.
		{"socket", 41, 198, t.socket},
		{"socketpair", 53, 199, t.socketpair},
		{"bind", 49, 200, t.bind},
		{"listen", 50, 201, t.listen},
		{"accept", 43, 202, func(t t, fd, address, length word) word { return t.accept(fd, address, length, 0) }},
		{"accept4", 288, 242, t.accept},
		{"connect", 42, 203, t.connect},
		{"getsockname", 51, 204, t.getsockname},
		{"getpeername", 52, 205, t.getpeername},
		{"getsockopt", 55, 209, t.getsockopt},
		{"setsockopt", 54, 208, t.setsockopt},
		{"shutdown", 48, 210, t.shutdown},
		{"sendto", 44, 206, t.sendto},
		{"recvfrom", 45, 207, t.recvfrom},
		{"sendmsg", 46, 211, t.sendmsg},
		{"recvmsg", 47, 212, t.recvmsg},
		{"sendmmsg", 307, 269, t.sendmmsg},

		// Memory.
		{"brk", 12, 214, t.brk},
		{"mmap", 9, 222, t.mmap},
		{"munmap", 11, 215, t.munmap},
		{"mprotect", 10, 226, t.mprotect},
		{"mremap", 25, 216, t.mremap},
		{"madvise", 28, 233, t.madvise},
		{"msync", 26, 227, t.msync},
		{"mincore", 27, 232, t.mincore},
		{"mlock", 149, 228, succeed},
		{"munlock", 150, 229, succeed},
		{"mlockall", 151, 230, succeed},
		{"munlockall", 152, 231, succeed},
		{"membarrier", 324, 283, membarrier},

		// Processes and threads.
		{"clone", 56, 220, t.clone},
		{"fork", 57, none, func(t t) word { return t.clone(sigChld, 0, 0, 0, 0) }},
		{"vfork", 58, none, func(t t) word { return t.clone(cloneMemory|cloneVfork|sigChld, 0, 0, 0, 0) }},
		{"execve", 59, 221, t.execve},
		{"exit", 60, 93, t.exitThread},
		{"exit_group", 231, 94, t.exitGroup},
		{"wait4", 61, 260, t.wait4},
		{"waitid", 247, 95, t.waitid},
		{"futex", 202, 98, t.futex},
		{"set_tid_address", 218, 96, t.setTIDAddress},
		{"set_robust_list", 273, 99, succeed},
		{"arch_prctl", 158, none, t.archPrctl},
		{"prctl", 157, 167, t.prctl},
		{"sched_yield", 24, 124, t.schedYield},
		{"getpid", 39, 172, func(t t) word { return word(t.pid) }},
		{"gettid", 186, 178, func(t t) word { return word(t.id) }},
		{"getppid", 110, 173, func(t t) word { return word(t.parentID()) }},
		{"getpgrp", 111, none, func(t t) word { return word(t.group) }},
		{"getpgid", 121, 155, func(t t, pid word) word { return word(t.find(pid).group) }},
		{"getsid", 124, 156, func(t t, pid word) word { return word(t.find(pid).session) }},
		{"setpgid", 109, 154, t.setpgid},
		{"setsid", 112, 157, t.setsid},

		// Users. Partly: the real, effective and saved IDs are one.
		{"getuid", 102, 174, t.getuid},
		{"geteuid", 107, 175, t.getuid},
		{"getgid", 104, 176, t.getgid},
		{"getegid", 108, 177, t.getgid},
		{"getresuid", 118, 148, func(t t, a, b, c word) word { return t.getIDs(t.uid, a, b, c) }},
		{"getresgid", 120, 150, func(t t, a, b, c word) word { return t.getIDs(t.gid, a, b, c) }},
		{"setuid", 105, 146, func(t t, id word) word { return t.setID(&t.uid, id) }},
		{"setgid", 106, 144, func(t t, id word) word { return t.setID(&t.gid, id) }},
		{"setreuid", 113, 145, func(t t, _, id word) word { return t.setID(&t.uid, id) }},
		{"setregid", 114, 143, func(t t, _, id word) word { return t.setID(&t.gid, id) }},
		{"setresuid", 117, 147, func(t t, _, id word) word { return t.setID(&t.uid, id) }},
		{"setresgid", 119, 149, func(t t, _, id word) word { return t.setID(&t.gid, id) }},
		{"getgroups", 115, 158, succeed},
		{"setgroups", 116, 159, succeed},
		{"capget", 125, 90, t.capget},
		{"capset", 126, 91, succeed},

		// Signals.
		{"rt_sigaction", 13, 134, t.sigaction},
		{"rt_sigprocmask", 14, 135, t.sigprocmask},
		{"rt_sigreturn", 15, 139, t.sigreturn},
		{"rt_sigpending", 127, 136, t.sigpending},
		{"rt_sigtimedwait", 128, 137, t.sigtimedwait},
		{"rt_sigsuspend", 130, 133, t.sigsuspend},
		{"pause", 34, none, func(t t) word { return t.sigsuspend(0) }},
		{"sigaltstack", 131, 132, t.sigaltstack},
		{"kill", 62, 129, t.kill},
		{"tkill", 200, 130, t.tkill},
		{"tgkill", 234, 131, func(t t, _, id, signal word) word { return t.tkill(id, signal) }},

		// Time.
		{"clock_gettime", 228, 113, t.clockGettime},
		{"clock_getres", 229, 114, t.clockGetres},
		{"gettimeofday", 96, 169, t.gettimeofday},
		{"time", 201, none, t.time},
		{"nanosleep", 35, 101, func(t t, wanted, left word) word { return t.clockNanosleep(clockMonotonic, 0, wanted, left) }},
		{"clock_nanosleep", 230, 115, t.clockNanosleep},
		{"alarm", 37, none, t.setAlarm},
		{"setitimer", 38, 103, t.setitimer},
		{"timerfd_create", 283, 85, t.timerfdCreate},
		{"timerfd_settime", 286, 86, t.timerfdSettime},
		{"times", 100, 153, t.times},
		{"getrusage", 98, 165, t.getrusage},

		// The machine.
		{"uname", 63, 160, t.uname},
		{"sysinfo", 99, 179, t.sysinfo},
		{"getrandom", 318, 278, t.getrandom},
		{"getcpu", 309, 168, t.getcpu},
		{"getrlimit", 97, 163, func(t t, resource, old word) word { return t.prlimit(0, resource, 0, old) }},
		{"setrlimit", 160, 164, func(t t, resource, limit word) word { return t.prlimit(0, resource, limit, 0) }},
		{"prlimit64", 302, 261, t.prlimit},
		{"sched_getaffinity", 204, 123, t.getaffinity},
		{"sched_setaffinity", 203, 122, succeed},
		{"sched_getparam", 143, 121, func(t t, _, priority word) word { return t.zero(priority, 4) }},
		{"sched_setparam", 142, 118, succeed},
		{"sched_getscheduler", 145, 120, succeed},
		{"sched_setscheduler", 144, 119, succeed},
		{"sched_get_priority_max", 146, 125, succeed},
		{"sched_get_priority_min", 147, 126, succeed},
		{"getpriority", 140, 141, func(t) word { return 20 }},
		{"setpriority", 141, 140, succeed},

		// Refused as by an older kernel. Programs have another way.
		{"statx", 332, 291, errno.ENOSYS},
		{"clone3", 435, 435, errno.ENOSYS},
		{"rseq", 334, 293, errno.ENOSYS},
		{"openat2", 437, 437, errno.ENOSYS},
		{"fchmodat2", 452, 452, errno.ENOSYS},
		{"epoll_pwait2", 441, 441, errno.ENOSYS},
		{"pidfd_open", 434, 434, errno.ENOSYS},
		{"pidfd_send_signal", 424, 424, errno.ENOSYS},
		{"copy_file_range", 326, 285, errno.ENOSYS},
		{"preadv2", 327, 286, errno.ENOSYS},
		{"pwritev2", 328, 287, errno.ENOSYS},
		{"recvmmsg", 299, 243, errno.ENOSYS},
		{"io_uring_setup", 425, 425, errno.ENOSYS},
		{"timer_create", 222, 107, errno.ENOSYS},
		{"sched_getattr", 315, 275, errno.ENOSYS},
		{"sched_setattr", 314, 274, errno.ENOSYS},
		{"landlock_create_ruleset", 444, 444, errno.ENOSYS},
		{"futex_waitv", 449, 449, errno.ENOSYS},
		{"mseal", 462, 462, errno.ENOSYS},
		{"pkey_alloc", 330, 289, errno.EINVAL},
		{"splice", 275, 76, errno.EINVAL},

		// Refused as by a filesystem with no extended attributes.
		{"setxattr", 188, 5, errno.EOPNOTSUPP},
		{"lsetxattr", 189, 6, errno.EOPNOTSUPP},
		{"fsetxattr", 190, 7, errno.EOPNOTSUPP},
		{"getxattr", 191, 8, errno.EOPNOTSUPP},
		{"lgetxattr", 192, 9, errno.EOPNOTSUPP},
		{"fgetxattr", 193, 10, errno.EOPNOTSUPP},
		{"listxattr", 194, 11, errno.EOPNOTSUPP},
		{"llistxattr", 195, 12, errno.EOPNOTSUPP},
		{"flistxattr", 196, 13, errno.EOPNOTSUPP},

		// Refused as in a container with the default privileges.
		{"mount", 165, 40, errno.EPERM},
		{"umount2", 166, 39, errno.EPERM},
		{"unshare", 272, 97, errno.EPERM},
		{"setns", 308, 268, errno.EPERM},
		{"sethostname", 170, 161, errno.EPERM},
		{"bpf", 321, 280, errno.EPERM},
		{"perf_event_open", 298, 241, errno.EPERM},
		{"userfaultfd", 323, 282, errno.EPERM},
		{"add_key", 248, 217, errno.EPERM},
		{"request_key", 249, 218, errno.EPERM},
		{"keyctl", 250, 219, errno.EPERM},
		{"mbind", 237, 235, errno.EPERM},
		{"get_mempolicy", 239, 236, errno.EPERM},
		{"set_mempolicy", 238, 237, errno.EPERM},
	}
}
