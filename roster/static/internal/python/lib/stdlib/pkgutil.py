import os
import sys
from collections import namedtuple
from importlib import import_module

import native
from native import Iterator, Value

ModuleInfo = namedtuple("ModuleInfo", "module_finder name ispkg")


def iter_modules(path: Value = None, prefix: str = "") -> Iterator[Value]:
    found = {}
    for folder in sys.path if path is None else path:
        for entry in os.listdir(folder) if os.path.isdir(folder) else ():
            name, _, suffix = entry.partition(".")
            place = os.path.join(folder, entry)
            package = not suffix and os.path.isdir(place) and any(each.startswith("__init__.") for each in os.listdir(place))
            if package or name != "__init__" and (suffix in ("py", "pyc") or suffix.endswith("so")):
                found.setdefault(name, ModuleInfo(native.unknown("a finder"), prefix + name, package))
    return iter(found.values())


def walk_packages(path: Value = None, prefix: str = "", onerror: Value = None) -> Iterator[Value]:
    for info in iter_modules(path, prefix):
        yield info
        if info.ispkg:
            try:
                package = import_module(info.name)
            except ImportError:
                continue
            yield from walk_packages(package.__path__, info.name + ".")


def extend_path(path: Value, name: str) -> list[Value]:
    others = [os.path.join(folder, *name.split(".")) for folder in sys.path]
    return [*path, *[folder for folder in others if folder not in path]]
