from contextlib import nullcontext
from importlib import import_module
from pathlib import Path


def files(anchor):
    package = import_module(anchor) if isinstance(anchor, str) else anchor
    return Path(package.__path__[0]) if hasattr(package, "__path__") else Path(package.__file__).parent


def read_text(package, resource, encoding="utf-8"):
    return (files(package) / resource).read_text()


def open_text(package, resource, encoding="utf-8"):
    return (files(package) / resource).open()


as_file = nullcontext
