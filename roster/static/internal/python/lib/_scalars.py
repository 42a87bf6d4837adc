"""The built-in numbers and strings."""

import native
from native import Value


class int:
    __others__ = "bit_length bit_count to_bytes from_bytes real imag is_integer __add__ __sub__ __mul__ __and__ __or__ __index__"

    def __new__(cls, value: Value = 0, base: Value = 10) -> Value:
        if native.known(value) and hasattr(value, "__int__"):
            value = value.__int__()
        return native.box(cls, native.int(value, base))

    def __repr__(self) -> Value:
        return repr(native.unbox(self))


class bool(int):
    def __new__(cls, value: Value = False) -> Value:
        return True if value else False


class float:
    __others__ = "is_integer as_integer_ratio hex real imag"
    __repr__ = int.__repr__

    def __new__(cls, value: Value = 0.0) -> Value:
        return native.box(cls, native.float(value))


class bytes:
    __others__ = "hex fromhex split splitlines strip lstrip rstrip startswith endswith replace join lower upper find"
    __len__ = native.length

    def __new__(cls, *args: Value, **kwargs: Value) -> Value:
        return native.unknown("binary data")

    def decode(self, encoding: Value = "utf-8", errors: Value = "strict") -> Value:
        return native.decode(self, encoding)


class str:
    __others__ = """isdecimal isnumeric isidentifier maketrans translate swapcase center zfill expandtabs istitle isprintable rindex
        __add__ __mul__"""
    __len__ = native.length
    __getitem__ = native.item
    __contains__ = native.contains
    __iter__ = native.elements
    __str__ = native.unbox
    __repr__ = int.__repr__
    lower = native.lower
    upper = native.upper
    title = native.title
    join = native.join
    isdigit = native.isdigit
    isalpha = native.isalpha
    isalnum = native.isalnum
    isspace = native.isspace
    isascii = native.isascii

    def __new__(cls, value: Value = "", encoding: Value = None, errors: Value = None) -> Value:
        return native.box(cls, native.text(value) if encoding is None else value.decode(encoding))

    def strip(self, characters: Value = None) -> Value:
        return native.strip(self, characters)

    def lstrip(self, characters: Value = None) -> Value:
        return native.lstrip(self, characters)

    def rstrip(self, characters: Value = None) -> Value:
        return native.rstrip(self, characters)

    def split(self, sep: Value = None, maxsplit: Value = -1) -> Value:
        return native.split(self, sep, maxsplit)

    def rsplit(self, sep: Value = None, maxsplit: Value = -1) -> Value:
        return native.rsplit(self, sep, maxsplit)

    def splitlines(self, keepends: Value = False) -> Value:
        return native.splitlines(self, keepends)

    def partition(self, sep: Value) -> tuple[Value, ...]:
        parts = self.split(sep, 1)
        return (parts[0], sep, parts[1]) if sep in self else (self, "", "")

    def rpartition(self, sep: Value) -> tuple[Value, ...]:
        parts = self.rsplit(sep, 1)
        return (parts[0], sep, parts[1]) if sep in self else ("", "", self)

    def replace(self, old: Value, new: Value, count: Value = -1) -> Value:
        return native.replace(self, old, new, count)

    def startswith(self, prefix: Value, start: Value = None) -> Value:
        return native.startswith(self if start is None else self[start:], prefix)

    def endswith(self, suffix: Value) -> Value:
        return native.endswith(self, suffix)

    def removeprefix(self, prefix: Value) -> Value:
        return self[len(prefix) :] if self.startswith(prefix) else self

    def removesuffix(self, suffix: Value) -> Value:
        return self[: -len(suffix)] if suffix and self.endswith(suffix) else self

    def count(self, part: Value) -> Value:
        return native.count(self, part)

    def find(self, part: Value, start: Value = 0) -> Value:
        if start == 0:
            return native.find(self, part)
        found = native.find(self[start:], part)
        return found if found < 0 else len(self[:start]) + found

    def rfind(self, part: Value) -> Value:
        return native.rfind(self, part)

    def index(self, part: Value, start: Value = 0) -> Value:
        if part not in self[start:]:
            raise ValueError("substring not found")
        return self.find(part, start)

    def casefold(self) -> Value:
        return self.lower() if not native.known(self) or self.isascii() else str(native.unknown("folded text"))

    def capitalize(self) -> Value:
        return self[:1].upper() + self[1:].lower()

    def isupper(self) -> Value:
        return self == self.upper() != self.lower()

    def islower(self) -> Value:
        return self == self.lower() != self.upper()

    def ljust(self, width: Value, fill: Value = " ") -> Value:
        return self + fill * (width - len(self))

    def rjust(self, width: Value, fill: Value = " ") -> Value:
        return fill * (width - len(self)) + self

    def encode(self, encoding: Value = "utf-8", errors: Value = "strict") -> Value:
        return native.encode(self, encoding)

    def format(self, /, *args: Value, **kwargs: Value) -> Value:
        from _formatting import braces

        return braces(self, args, kwargs)

    def format_map(self, mapping: Value) -> Value:
        from _formatting import braces

        return braces(self, (), mapping)

    def __mod__(self, values: Value) -> Value:
        from _formatting import percent

        return percent(self, values)
