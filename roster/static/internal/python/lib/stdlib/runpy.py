import os
from types import ModuleType


def run_path(path_name, *, run_name="<run_path>"):
    main = ModuleType(run_name)
    main.__file__ = os.path.abspath(path_name)
    native.run_file(main, main.__file__)
    return main.__dict__


def run_module(mod_name, *, run_name=None, alter_sys=False):
    file, folders = native.locate(mod_name)
    main = ModuleType(run_name or mod_name)
    main.__file__ = folders[0] + "/__main__.py" if folders else file
    main.__package__ = mod_name if folders else mod_name.rpartition(".")[0]
    native.run_file(main, main.__file__)
    return main.__dict__
