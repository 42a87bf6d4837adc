import os

import native
from native import Value

sep = "/"


def join(first: Value, *rest: Value) -> Value:
    joined = os.fspath(first)
    for part in rest:
        part = os.fspath(part)
        if native.known(part) and part.startswith("/"):
            joined = part
        elif native.known(joined) and native.known(part):
            joined += part if joined[-1:] in ("", "/") else "/" + part
        else:
            joined = str(native.unknown("", joined, part))
    return joined


def normpath(path: Value) -> Value:
    path = os.fspath(path)
    return ("/" if native.known(path) and path[:2] == "//" != path[1:3] else "") + native.clean_path(path)


def abspath(path: Value) -> Value:
    return normpath(join(os.getcwd(), path))


def realpath(path: Value) -> Value:
    return native.real_path(abspath(path))


def isabs(path: Value) -> bool:
    return os.fspath(path).startswith("/")


def split(path: Value) -> tuple[Value, ...]:
    path = os.fspath(path)
    if not native.known(path):
        return native.unknown("", path), native.unknown("", path)
    head, slash, tail = path.rpartition("/")
    return head.rstrip("/") or slash, tail


def dirname(path: Value) -> Value:
    return split(path)[0]


def basename(path: Value) -> Value:
    return split(path)[1]


def splitext(path: Value) -> tuple[Value, ...]:
    path = os.fspath(path)
    if "." not in basename(path).lstrip("."):
        return path, ""
    stem, dot, suffix = path.rpartition(".")
    return stem, dot + suffix


def expanduser(path: Value) -> Value:
    path = os.fspath(path)
    if native.known(path) and (path == "~" or path.startswith("~/")):
        return os.environ.get("HOME", "/root") + path[1:]
    return path


def exists(path: Value) -> bool:
    return bool(native.kind_of(abspath(path)))


def isfile(path: Value) -> bool:
    return native.kind_of(abspath(path)) == "file"


def isdir(path: Value) -> bool:
    return native.kind_of(abspath(path)) == "folder"
