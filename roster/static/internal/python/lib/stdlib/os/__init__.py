import native
from native import Iterator, Value
from stdlib.collections.abc import MutableMapping

name = "posix"
sep = "/"
pathsep = ":"
linesep = "\n"
curdir = "."
pardir = ".."
_exit = native.exit
system = popen = spawnl = spawnv = posix_spawn = native.run_program
getcwd = native.cwd


class _Environ(MutableMapping):
    def __init__(self, changes: Value) -> None:
        self._changes = changes  # None for a variable that was deleted

    def get(self, key: Value, default: Value = None) -> Value:
        value = self._changes[key] if key in self._changes else native.variable(key)
        return default if value is None else value

    def __contains__(self, key: Value) -> bool:
        return self.get(key) is not None

    def __getitem__(self, key: Value) -> Value:
        value = self.get(key)
        if value is None:
            raise KeyError(key)
        return value

    def __len__(self) -> int:
        return len([*self])

    def __setitem__(self, key: Value, value: Value) -> None:
        if native.known(value) and not isinstance(value, str):
            raise TypeError("a variable must be a string")
        self._changes[key] = value

    def __delitem__(self, key: Value) -> None:
        self._changes[key] = None

    def __iter__(self) -> Iterator[Value]:
        return iter([key for key in dict.fromkeys([*native.variables(), *self._changes]) if key in self] + native.more_variables())

    def copy(self) -> Value:
        return dict(self)


_changes = {}
environ = _Environ(_changes)
getenv = environ.get


class PathLike:
    __others__ = ""


def fspath(path: Value) -> Value:
    if not native.known(path) or isinstance(path, str):
        return path
    if not hasattr(path, "__fspath__"):
        raise TypeError("a path is needed")
    return path.__fspath__()


def chdir(folder: Value) -> None:
    if not path.isdir(folder):
        raise FileNotFoundError(folder)
    native.chdir(fspath(folder))


def listdir(folder: str = ".") -> Value:
    return native.list_folder(path.abspath(folder))


def makedirs(name: str, mode: int = 0o777, exist_ok: bool = False) -> None:
    if not path.isdir(name):
        native.undecided("whether a folder can be made")
        native.make_folder(fspath(name))
    elif not exist_ok:
        raise FileExistsError(name)


mkdir = makedirs


def execv(*args: Value) -> None:
    native.gap("start-up replaces itself with another program")
    native.host()


execl = execle = execlp = execve = execvp = execvpe = execv

import os.path as path
