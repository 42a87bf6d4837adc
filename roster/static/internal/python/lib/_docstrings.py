"""Docstrings as fastmcp reads them from version 3.2.4, by way of griffe."""

import re

import native
from native import Value

_GOOGLE = re.compile(r"(?i)(args|arguments|params|parameters):\s*$")
_OTHER_STYLE = re.compile(r"(?im)^(:(param|parameter|arg|argument|key|keyword) |(parameters|args|arguments|params)\n-+)")
_HEADING = re.compile(r"\w[\s\w-]*:(\s+\S.*)?\s*$")


def parse(doc: str | None) -> Value:
    """Return the description, and those of the parameters."""
    if not doc or not native.known(doc):
        return doc, {}
    lines = doc.rstrip().split("\n") + ["", ""]
    sections, fenced = [], False
    for i, line in enumerate(lines[:-2]):
        fenced = fenced != line.lstrip().startswith("```")
        if not fenced and _HEADING.match(line) and (i == 0 or not lines[i - 1].strip()) and _is_indented(lines[i + 1]):
            sections.append(i)
    starts = [i for i in sections if _GOOGLE.match(lines[i])]
    if not starts and not _OTHER_STYLE.search(doc):
        return doc, {}
    if not starts or sections[0] == 0:
        return native.unknown("how the SDK splits a docstring"), native.unknown("how the SDK splits a docstring")
    items = {name: text for start in starts for name, text in _items(lines[start + 1 :]).items()}
    return "\n".join(lines[: sections[0]]).rstrip("\n") if items else doc, items


def _is_indented(line: str) -> Value:
    return line.startswith(" ") and line.strip()


def _items(lines: list[str]) -> dict[Value, Value]:
    margin = len(lines[0]) - len(lines[0].lstrip())
    items = []
    for line in lines:
        indent = len(line) - len(line.lstrip())
        if line.strip() and indent < margin:
            break
        if line.strip() and indent == margin:
            items.append(line[margin:])
        else:
            items[-1] += "\n" + (line[min(indent, 2 * margin) :] if line.strip() else "")
    pairs = [item.split(":", 1) for item in items if ":" in item.partition("\n")[0]]
    return {name.partition("(")[0].strip(): text.lstrip(" ").rstrip("\n") for name, text in pairs}
