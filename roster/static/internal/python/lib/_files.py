"""Open files."""

import os

import native
from native import Iterator, Self, Value


class File:
    __fixed__ = True

    def __init__(self, name: str, mode: str, encoding: str) -> None:
        self.name, self._binary = os.path.abspath(name), "b" in mode
        if mode in ("r", "rt", "rb"):
            self._text = native.read(self.name)
            if not self._binary:
                self._text = self._text.encode().decode(encoding or "utf-8") if encoding else self._text
                self._text = self._text.replace("\r\n", "\n").replace("\r", "\n")
            return
        unknown = native.undecided("a file that start-up writes")
        self._text = "" if mode in ("w", "wt") else unknown
        native.write(self.name, self._text)

    flush = close = __exit__ = native.nothing

    def write(self, text: str) -> None:
        self._text += text
        native.write(self.name, self._text)

    def __fspath__(self) -> str:
        return self.name

    def __enter__(self) -> Self:
        return self

    def read(self) -> Value:
        text, self._text = self._text, ""
        return text.encode() if self._binary else text

    def readlines(self) -> list[Value]:
        return [*self]

    def readline(self) -> Value:
        line, end, self._text = self._text.partition("\n")
        return (line + end).encode() if self._binary else line + end

    def __iter__(self) -> Iterator[Value]:
        while self._text:
            yield self.readline()


def text_of(source: Value) -> Value:
    """Return what a decoder is given: a string, bytes or a file."""
    if not native.known(source):
        return source
    if hasattr(source, "read"):
        source = source.read()
    return source.decode() if native.known(source) and isinstance(source, bytes) else source
