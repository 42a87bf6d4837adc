import os
from types import ModuleType

import native
from native import Value


class _Spec:
    def __init__(self, name: str, origin: Value, folders: Value = None) -> None:
        self.name, self.origin, self.submodule_search_locations, self.loader = name, origin, folders or None, self

    def exec_module(self, module: Value) -> None:
        native.run_file(module, self.origin)


def find_spec(name: str, package: Value = None) -> Value:
    name = package + name if name.startswith(".") else name
    if "." in name:
        native.import_module(name.rpartition(".")[0])
    found = native.locate(name)
    return found if not native.known(found) or found is None else _Spec(name, *found)


def spec_from_file_location(name: str, location: Value, *, submodule_search_locations: Value = None) -> Value:
    return _Spec(name, os.path.abspath(location), submodule_search_locations)


def module_from_spec(spec: Value) -> Value:
    made = ModuleType(spec.name)
    made.__file__ = spec.origin
    if spec.origin.endswith("/__init__.py"):
        made.__path__, made.__package__ = [os.path.dirname(spec.origin)], spec.name
    return made
