from collections.abc import MutableMapping

name = "posix"
sep = "/"
pathsep = ":"
linesep = "\n"
curdir = "."
pardir = ".."
_exit = native.exit
_folder = native.cwd()


class _Environ(MutableMapping):
    def __init__(self, changes):
        self._changes = changes  # None for a variable that was deleted

    def get(self, key, default=None):
        value = self._changes[key] if key in self._changes else native.variable(key)
        return default if value is None else value

    def __contains__(self, key):
        return self.get(key) is not None

    def __getitem__(self, key):
        value = self.get(key)
        if value is None:
            raise KeyError(key)
        return value

    def __setitem__(self, key, value):
        self._changes[key] = value

    def __delitem__(self, key):
        self._changes[key] = None

    def __iter__(self):
        return iter([key for key in {*native.variables(), *self._changes} if key in self] + native.more_variables())

    def copy(self):
        return _Environ({**self._changes})


environ = _Environ({})
getenv = environ.get


class PathLike:
    __others__ = ""


def fspath(path):
    return path.__fspath__() if native.known(path) and hasattr(path, "__fspath__") else path


def getcwd():
    return _folder


def chdir(folder):
    global _folder
    _folder = path.abspath(folder)


def listdir(folder="."):
    return native.list_folder(path.abspath(folder))


def scandir(folder="."):
    from pathlib import Path

    return [_Entry(Path(folder, name)) for name in listdir(folder)]


class _Entry:
    def __init__(self, place):
        self.name, self.path, self.is_dir, self.is_file = place.name, str(place), place.is_dir, place.is_file


def walk(top, topdown=True, onerror=None, followlinks=False):
    if path.isdir(top):
        names = listdir(top)
        folders = [name for name in names if path.isdir(path.join(top, name))]
        # The caller may prune the folders, which a generator that runs ahead would miss.
        yield fspath(top), _Folders(folders), [name for name in names if name not in folders]
        for name in folders:
            yield from walk(path.join(top, name))


class _Folders(list):
    __others__ = ""

    def _prune(self, *args):
        native.gap("start-up prunes a walk over folders")

    __setitem__ = __delitem__ = remove = pop = clear = _prune


def makedirs(name, mode=0o777, exist_ok=False):
    if not path.isdir(name):
        native.make_folder(path.abspath(name))


mkdir = makedirs


def execv(*args):
    native.gap("start-up replaces itself with another program")
    native.host()


execl = execle = execlp = execve = execvp = execvpe = execv

import os.path as path
