import re
from collections import namedtuple

import native
from native import Value

_URL: Value = re.compile(r"(?:([A-Za-z][A-Za-z0-9+.-]*):)?(?://([^/?#]*))?([^?#]*)(?:\?([^#]*))?(?:#(.*))?")
_AUTHORITY: Value = re.compile(r"(?:([^:]*)(?::(.*))?@)?(?:\[(.*)\]|([^:]*))(?::(.*))?")


class _Authority:
    def _part(self: Value, i: Value) -> Value:
        return _AUTHORITY.match(self.netloc)[i]

    username = property(lambda self: self._part(1))
    password = property(lambda self: self._part(2))
    hostname = property(lambda self: (self._part(3) or self._part(4)).lower() or None)
    port = property(lambda self: int(self._part(5)) if self._part(5) else None)


class SplitResult(namedtuple("SplitResult", "scheme netloc path query fragment"), _Authority): ...
class ParseResult(namedtuple("ParseResult", "scheme netloc path params query fragment"), _Authority): ...


def urlsplit(url: Value) -> Value:
    match = _URL.match(url)
    if not native.known(match):
        return match
    scheme, *rest = match.groups("")
    return SplitResult(scheme.lower(), *rest)


def urlparse(url: Value) -> "ParseResult":
    parts = urlsplit(url)
    if not native.known(parts) or ";" in parts.path:
        return native.unknown("the parts of a URL", url)
    return ParseResult(parts.scheme, parts.netloc, parts.path, "", parts.query, parts.fragment)
