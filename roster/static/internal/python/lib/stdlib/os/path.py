import os

sep = "/"


def join(first, *rest):
    joined = os.fspath(first)
    for part in rest:
        part = os.fspath(part)
        if not native.known(joined) or not native.known(part):
            return str(native.unknown("", joined, part))
        joined = part if part.startswith("/") else joined + part if joined[-1:] in ("", "/") else f"{joined}/{part}"
    return joined


def normpath(path):
    return native.clean_path(os.fspath(path))


def abspath(path):
    return normpath(join(os.getcwd(), path))


def realpath(path):
    return native.real_path(abspath(path))


def isabs(path):
    return os.fspath(path).startswith("/")


def split(path):
    path = os.fspath(path)
    if not native.known(path):
        return native.unknown("", path), native.unknown("", path)
    head, slash, tail = path.rpartition("/")
    return head.rstrip("/") or slash, tail


def dirname(path):
    return split(path)[0]


def basename(path):
    return split(path)[1]


def splitext(path):
    path = os.fspath(path)
    if "." not in basename(path).lstrip("."):
        return path, ""
    stem, dot, suffix = path.rpartition(".")
    return stem, dot + suffix


def expanduser(path):
    path = os.fspath(path)
    if native.known(path) and (path == "~" or path.startswith("~/")):
        return os.environ.get("HOME", "/root") + path[1:]
    return path


def exists(path):
    return bool(native.kind_of(abspath(path)))


def isfile(path):
    return native.kind_of(abspath(path)) == "file"


def isdir(path):
    return native.kind_of(abspath(path)) == "folder"
