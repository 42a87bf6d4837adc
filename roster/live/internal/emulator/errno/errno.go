// Package errno names Linux's error numbers, which the host's need not match.
package errno

import "strconv"

// An Errno is the failure of a system call.
type Errno int64

// The errors that the emulator gives.
const (
	EPERM           Errno = 1
	ENOENT          Errno = 2
	ESRCH           Errno = 3
	EINTR           Errno = 4
	ENXIO           Errno = 6
	E2BIG           Errno = 7
	ENOEXEC         Errno = 8
	EBADF           Errno = 9
	ECHILD          Errno = 10
	EAGAIN          Errno = 11
	ENOMEM          Errno = 12
	EACCES          Errno = 13
	EFAULT          Errno = 14
	EEXIST          Errno = 17
	ENODEV          Errno = 19
	ENOTDIR         Errno = 20
	EISDIR          Errno = 21
	EINVAL          Errno = 22
	EMFILE          Errno = 24
	ENOTTY          Errno = 25
	EFBIG           Errno = 27
	ESPIPE          Errno = 29
	EPIPE           Errno = 32
	ERANGE          Errno = 34
	ENAMETOOLONG    Errno = 36
	ENOSYS          Errno = 38
	ENOTEMPTY       Errno = 39
	ELOOP           Errno = 40
	ENOTSOCK        Errno = 88
	EDESTADDRREQ    Errno = 89
	EMSGSIZE        Errno = 90
	EPROTONOSUPPORT Errno = 93
	EOPNOTSUPP      Errno = 95
	EAFNOSUPPORT    Errno = 97
	EADDRINUSE      Errno = 98
	EADDRNOTAVAIL   Errno = 99
	ENETUNREACH     Errno = 101
	EISCONN         Errno = 106
	ENOTCONN        Errno = 107
	ETIMEDOUT       Errno = 110
	ECONNREFUSED    Errno = 111
	// ERESTARTSYS never reaches a guest: the call is made again, or gives EINTR.
	ERESTARTSYS Errno = 512
)

// messages holds those that explain why a program did not start.
var messages = map[Errno]string{
	ENOENT:       "no such file or directory",
	ENOEXEC:      "not a program for this architecture",
	EACCES:       "permission denied",
	ENOTDIR:      "not a directory",
	ELOOP:        "too many levels of links",
	ENAMETOOLONG: "name too long",
	E2BIG:        "argument list too long",
}

func (e Errno) Error() string {
	if message, ok := messages[e]; ok {
		return message
	}
	return "error " + strconv.Itoa(int(e))
}
