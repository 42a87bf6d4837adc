import collections

from _client import Input, stderr, stdout

path = native.sys_path()
modules = native.modules()
platform = "linux"
exit = exit
_Version = collections.namedtuple("version_info", "major minor micro releaselevel serial")
version_info = _Version(3, native.minor(), native.unknown("the exact version of Python"), "final", 0)


stdin = Input(str)


def intern(text):
    return text


def __getattr__(name):
    return native.argv() if name == "argv" else getattr(native.unread("sys"), name)
