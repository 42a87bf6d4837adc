from contextlib import nullcontext
from importlib import import_module
from pathlib import Path

from native import Value


def files(anchor: Value) -> Value:
    package: Value = import_module(anchor) if isinstance(anchor, str) else anchor
    return Path(package.__path__[0]) if hasattr(package, "__path__") else Path(package.__file__).parent


def read_text(package: Value, resource: str, encoding: str = "utf-8") -> Value:
    return (files(package) / resource).read_text()


def open_text(package: Value, resource: str, encoding: str = "utf-8") -> Value:
    return (files(package) / resource).open()


as_file = nullcontext
