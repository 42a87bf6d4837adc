import os
import re

import native
from native import Value

__submodules__ = "main"

_BARE_NAME = re.compile(r"(?m)^[ \t]*\w[^=\n]*$")


def find_dotenv(filename: str = ".env", raise_error_if_not_found: bool = False, usecwd: bool = False) -> Value:
    folder = os.getcwd() if usecwd else os.path.dirname(native.current_file() or os.path.abspath("_"))
    while native.known(folder):
        if native.dotenv(os.path.join(folder, filename)) is not None:
            return os.path.join(folder, filename)
        if folder == "/":
            return ""
        folder = os.path.dirname(folder)
    return folder


def dotenv_values(dotenv_path: Value = None, verbose: bool = False, interpolate: bool = True, encoding: str | None = None) -> Value:
    path = find_dotenv() if dotenv_path is None else dotenv_path
    values = path and native.dotenv(os.path.abspath(path))
    if native.known(values) and values is not None and path and not native.called_by_model() and _BARE_NAME.search(native.read(path)):
        return native.unknown("a .env file with a name that has no value")
    return values or {}


def load_dotenv(dotenv_path: Value = None, stream: Value = None, verbose: bool = False, override: bool = False, interpolate: bool = True,
                encoding: str | None = None) -> bool:
    if stream is not None or native.given_variable("PYTHON_DOTENV_DISABLED"):
        native.gap("it is not known what load_dotenv loads")
    values = dotenv_values(dotenv_path)
    for name, value in values.items():
        if override or name not in os.environ:
            os.environ[name] = value
    return bool(values)
