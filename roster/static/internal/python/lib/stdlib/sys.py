import collections

import native
from native import Value
from stdlib.builtins import exit

path = native.sys_path()
modules = native.modules()
platform = "linux"
_Version = collections.namedtuple("_Version", "major minor micro releaselevel serial")
version_info = _Version(3, native.minor(), native.unknown("the exact version of Python"), "final", 0)


class _Pipe:
    __fixed__ = True
    write = flush = native.nothing

    def isatty(self) -> bool:
        return False


stdout, stderr = _Pipe(), _Pipe()


def intern(text: str) -> Value:
    return text


def __getattr__(name: str) -> Value:
    return native.argv() if name == "argv" else getattr(native.unread("sys"), name)
