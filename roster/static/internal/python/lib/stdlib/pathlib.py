import fnmatch
import os

import native
from native import Iterator, Value


class Path(os.PathLike):
    __fixed__ = True

    def __init__(self, *parts: Value) -> None:
        text = os.path.join("", *parts)
        if native.known(text):
            names = [name for name in text.split("/") if name not in ("", ".")]
            text = ("/" if text.startswith("/") else "") + "/".join(names) or "."
        self._text = text

    def __str__(self) -> str:
        return self._text

    __fspath__ = __key__ = __plain__ = as_posix = __str__

    def __eq__(self, other: Value) -> bool:
        return isinstance(other, Path) and self._text == other._text

    def joinpath(self, *parts: Value) -> "Path":
        return Path(self, *parts)

    __truediv__ = joinpath

    def __rtruediv__(self, first: Value) -> "Path":
        return Path(first, self)

    name = property(lambda self: os.path.basename(self._text))
    stem = property(lambda self: os.path.splitext(self.name)[0])
    suffix = property(lambda self: os.path.splitext(self.name)[1])
    parent = property(lambda self: Path(os.path.dirname(self._text)))

    @property
    def parts(self) -> tuple[Value, ...]:
        return (*(["/"] if self.is_absolute() else []), *[name for name in self._text.split("/") if name not in ("", ".")])

    @property
    def parents(self) -> list[Value]:
        if not native.known(self._text):
            return native.unknown("", self._text)
        parts = self.parts
        return [Path(*parts[:count]) for count in range(len(parts) - 1, 0 if self.is_absolute() else -1, -1)]

    def with_name(self, name: str) -> Value:
        return self.parent / name

    def with_suffix(self, suffix: str) -> Value:
        return self.with_name(self.stem + suffix)

    def is_absolute(self) -> Value:
        return os.path.isabs(self)

    def is_relative_to(self, other: Value) -> bool:
        return self.parts[: len(Path(other).parts)] == Path(other).parts

    def relative_to(self, other: Value) -> "Path":
        if not self.is_relative_to(other):
            raise ValueError("the path is not in that folder")
        return Path(*self.parts[len(Path(other).parts) :])

    @staticmethod
    def cwd() -> "Path":
        return Path(os.getcwd())

    @staticmethod
    def home() -> Value:
        return Path("~").expanduser()

    def expanduser(self) -> "Path":
        return Path(os.path.expanduser(self))

    def absolute(self) -> "Path":
        return Path(os.getcwd(), self)

    def resolve(self) -> "Path":
        return Path(os.path.realpath(self))

    exists = os.path.exists
    is_file = os.path.isfile
    is_dir = os.path.isdir
    open = open

    def read_text(self, encoding: str | None = None, errors: str | None = None) -> Value:
        return open(self, encoding=encoding).read()

    def read_bytes(self) -> Value:
        return open(self, "rb").read()

    def write_text(self, data: Value, encoding: str | None = None) -> None:
        open(self, "w").write(data)

    def mkdir(self, mode: int = 0o777, parents: bool = False, exist_ok: bool = False) -> None:
        os.makedirs(self, exist_ok=exist_ok)

    def iterdir(self) -> Iterator[Value]:
        return iter([self / name for name in os.listdir(self)])

    def glob(self, pattern: str) -> Iterator[Value]:
        if not native.known(self._text) or not native.known(pattern):
            return native.unknown("", self._text, pattern)
        return iter(self._matches(Path(pattern).parts))

    def rglob(self, pattern: str) -> Value:
        return self.glob("**/" + pattern)

    def _matches(self, parts: Value) -> Value:
        if not parts:
            return [self]
        if not self.is_dir():
            return []
        first, *rest = parts
        if first == "**":
            return self._matches(rest) + [found for child in self.iterdir() for found in child._matches(parts) if child.is_dir()]
        if not any(c in first for c in "*?["):
            return (self / first)._matches(rest) if (self / first).exists() else []
        return [found for name in fnmatch.filter(os.listdir(self), first) for found in (self / name)._matches(rest)]


PurePath = PosixPath = PurePosixPath = Path
