"""The versions of the packages that have models."""

import os
import re

import native
from native import Value

# The first and last versions that each model holds for. The SDKs change what they list in minor versions.
_CHECKED: dict[str, list[Value]] = {
    "mcp": [((1,), (1, 29)), ((2,), (2, 0))],
    "fastmcp": [((2,), (3, 4))],
    "pydantic": [((2,), (2,))],
    "pydantic_settings": [((2,), (2,))],
    "click": [((8,), (8,))],
}
_found = {}


def version_of(name: str, usual: Value = None) -> Value:
    """Return the numbers of a package's version or, if the image does not tell, those of a usual one."""
    return native.remember(_found, name, _find) or usual


def _find(name: str) -> Value:
    text = native.installed(name) or native.installed(name + "_slim") or ("" if native.has_sdk() else _pinned(name))
    if not text:
        # Start-up succeeds, so an image without any SDK is given its packages then.
        if native.has_sdk() and (name in ("mcp", "fastmcp") or native.locate(name)):
            native.gap(f"the image does not say which version of {name} it runs")
        return None
    native.library(name, text)
    numbers = tuple([int(part) for part in re.findall(r"\d+", text)[:3]])
    if not any(first <= numbers[: len(last)] <= last for first, last in _CHECKED[name]):
        native.gap(f"{name} {text} is a version that is not understood")
    return numbers


def _pinned(name: str) -> Value:
    """Return the version that a project would install when it starts."""
    locked = f'\nname = "{name}"\nversion = "'
    for file, before, after in [("uv.lock", locked, '"'), ("poetry.lock", locked, '"'), ("requirements.txt", f"\n{name}==", "\n")]:
        path = os.path.join(native.first_folder(), file)
        text = "\n" + native.read(path) if os.path.isfile(path) else ""
        if before in text:
            native.assume(f"{name}, which is not in the image, is installed at start-up as {file} pins it")
            return text.partition(before)[2].partition(after)[0]
    return ""
