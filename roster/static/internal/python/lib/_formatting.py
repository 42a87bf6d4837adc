"""str.format and the % operator."""

import re

import native
from native import Value

_FIELD = re.compile(r"\{\{|\}\}|\{(\w*)([^{}!:]*)(?:!(\w))?(?::([^{}]*))?\}")
_ACCESS = re.compile(r"\.(\w+)|\[([^\]]*)\]")
_DIRECTIVE = re.compile(r"%(?:\((\w*)\))?([-#0 +.\d]*)([a-zA-Z%])")


def braces(template: Value, args: Value, named: dict[str, Value]) -> str:
    unnamed = [*args]

    def fill(match: Value) -> Value:
        if match[0] in ("{{", "}}"):
            return match[0][0]
        name, path, conversion, spec = match.groups("")
        value = unnamed.pop(0) if not name else args[int(name)] if name.isdigit() else named[name]
        for attribute, key in _ACCESS.findall(path):
            value = getattr(value, attribute) if attribute else value[int(key) if key.isdigit() else key]
        return native.format(conversion, value, spec)

    if "{" in (rest := _FIELD.sub("", template)) or "}" in rest:
        return str(native.undecided("a format that is not understood", template))
    return _FIELD.sub(fill, template)


def percent(template: Value, values: Value) -> str:
    if not native.known(values):
        return str(native.unknown("", values))
    unnamed = [*values] if isinstance(values, tuple) else [values]

    def fill(match: Value) -> Value:
        name, flags, kind = match.groups("")
        if kind == "%":
            return "%"
        if not name and not unnamed:
            raise TypeError("not enough arguments")
        value = values[name] if name else unnamed.pop(0)
        if kind in "sr":
            return native.format(kind, value, flags and ">" + flags)
        return format(int(value) if kind in "di" else value, flags + kind.replace("i", "d"))

    return _DIRECTIVE.sub(fill, template)
