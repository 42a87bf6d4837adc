import native
from _containers import view
from native import Value
from stdlib.abc import ABCMeta
from stdlib.builtins import coroutine, generator

__exact__ = True


class _Duck(ABCMeta):
    def __subclasscheck__(cls, subclass: Value) -> Value:
        if subclass is view and cls is Set:
            return native.unknown("whether a view is a set")
        method = cls.__dict__.get("_method")
        return any(method in base.__dict__ for base in subclass.__mro__) if method else super().__subclasscheck__(subclass)


class Callable(metaclass=_Duck): _method = "__call__"
class Iterable(metaclass=_Duck): _method = "__iter__"
class Iterator(Iterable): _method = "__next__"
class Generator(Iterator): _registered = [generator]
class AsyncIterable(metaclass=_Duck): _method = "__aiter__"
class AsyncIterator(AsyncIterable): _method = "__anext__"
class AsyncGenerator(AsyncIterator): _registered = [generator]
class Awaitable(metaclass=_Duck): _registered = [coroutine]
class Coroutine(Awaitable): _registered = [coroutine]
class Sized(metaclass=_Duck): _method = "__len__"
class Container(metaclass=_Duck): _method = "__contains__"
class Collection(Sized, Iterable, Container): _method = "__contains__"
class Set(Collection): _registered = [set, frozenset]
class MutableSet(Set): _registered = [set]


class Sequence(Collection):
    _registered = [list, tuple, str]

    def __iter__(self: Value) -> Value:
        return (self[i] for i in range(len(self)))


class MutableSequence(Sequence):
    _registered = [list]
    __others__ = "append extend pop remove clear reverse index count"


class Mapping(Collection):
    _registered = [dict]

    def get(self, key: Value, default: Value = None) -> Value:
        try:
            return self[key]
        except KeyError:
            return default

    def __contains__(self, key: Value) -> bool:
        return self.get(key, self) is not self

    def keys(self) -> list[Value]:
        return [*self]

    def values(self) -> list[Value]:
        return [self[key] for key in self]

    def items(self) -> list[Value]:
        return [(key, self[key]) for key in self]


class MutableMapping(Mapping):
    _registered = [dict]
    __others__ = "popitem"

    def update(self, other: Value = (), /, **more: Value) -> None:
        for key, value in dict(other, **more).items():
            self[key] = value

    def setdefault(self, key: Value, default: Value = None) -> Value:
        if key not in self:
            self[key] = default
        return self[key]

    def pop(self, key: Value, *default: Value) -> Value:
        if key not in self and default:
            return default[0]
        value = self[key]
        del self[key]
        return value

    def clear(self) -> None:
        for key in [*self]:
            del self[key]
