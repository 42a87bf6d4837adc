from importlib import import_module

import native
from native import Value


class PackageNotFoundError(ModuleNotFoundError): ...


def version(distribution_name: str) -> Value:
    found = native.installed(distribution_name)
    if found is None:
        raise PackageNotFoundError(distribution_name)
    return found


class EntryPoint:
    def __init__(self, name: str, value: Value, group: str | None) -> None:
        self.name, self.value, self.group = name, value, group
        self.module, _, self.attr = value.partition("[")[0].strip().partition(":")

    def load(self) -> Value:
        target = import_module(self.module.strip())
        for name in self.attr.split(".") if self.attr else ():
            target = getattr(target, name.strip())
        return target


class EntryPoints(list):
    def select(self, **wanted: Value) -> "EntryPoints":
        return EntryPoints([point for point in self if all(getattr(point, key) == wanted[key] for key in wanted)])


def entry_points(**wanted: Value) -> Value:
    points = EntryPoints()
    group = None
    for line in native.entry_points().split("\n"):
        if line.startswith("["):
            group = line.strip("[] ")
        elif "=" in line and wanted.get("group", group) == group:
            key, _, value = line.partition("=")
            points.append(EntryPoint(key.strip(), value.strip(), group))
    return points.select(**wanted)
