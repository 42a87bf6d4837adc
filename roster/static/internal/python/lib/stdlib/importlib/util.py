import os
from types import ModuleType


class _Spec:
    def __init__(self, name, origin, folders=None):
        self.name, self.origin, self.submodule_search_locations, self.loader = name, origin, folders or None, self

    def exec_module(self, module):
        native.run_file(module, self.origin)


def find_spec(name, package=None):
    name = package + name if name.startswith(".") else name
    if "." in name:
        native.import_module(name.rpartition(".")[0])
    found = native.locate(name)
    return found if not native.known(found) or found is None else _Spec(name, *found)


def spec_from_file_location(name, location, *, submodule_search_locations=None):
    return _Spec(name, os.path.abspath(location), submodule_search_locations)


def module_from_spec(spec):
    made = ModuleType(spec.name)
    made.__file__ = spec.origin
    if spec.origin.endswith("/__init__.py"):
        made.__path__, made.__package__ = [os.path.dirname(spec.origin)], spec.name
    return made
