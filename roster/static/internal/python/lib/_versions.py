"""The versions of the packages that have models."""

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
    """Return the numbers of a package's version or, past a gap, those of a usual one."""
    return native.remember(_found, name, _find) or usual


def _find(name: str) -> Value:
    text = native.installed(name) or native.installed(name + "_slim")
    if not text:
        if name in ("mcp", "fastmcp") or native.locate(name):
            native.gap(f"the image does not say which version of {name} it runs")
        return None
    native.library(name, text)
    numbers = tuple([int(part) for part in re.findall(r"\d+", text)[:3]])
    if not any(first <= numbers[: len(last)] <= last for first, last in _CHECKED[name]):
        native.gap(f"{name} {text} is a version that is not understood")
    return numbers
