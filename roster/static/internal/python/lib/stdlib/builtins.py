"""The built-in names. Go code makes the classes that it needs before this runs."""

import native
from native import Function, Iterator, Value

isinstance = native.isinstance
issubclass = native.issubclass
getattr = native.getattr
hasattr = native.hasattr
setattr = native.setattr
delattr = native.setattr
len = native.len
repr = native.repr
chr = native.chr
ord = native.ord
super = native.super
globals = native.globals
locals = native.locals
exec = eval = native.exec
print = native.print
Ellipsis = ...


class object:
    __others__ = """__repr__ __str__ __format__ __hash__ __ne__ __lt__ __le__ __gt__ __ge__ __dir__ __sizeof__
        __reduce__ __reduce_ex__ __getstate__ __subclasshook__ __init_subclass__"""
    __new__ = native.new
    __init__ = native.nothing
    __setattr__ = native.store
    __delattr__ = native.store
    __getattribute__ = native.fetch

    def __class_getitem__(cls, args: Value) -> "GenericAlias":
        return GenericAlias(cls, args)

    def __eq__(self, other: Value) -> Value:
        return self is other


class type:
    __new__ = native.new_type
    __call__ = native.construct
    __subclasses__ = native.subclasses

    def __or__(self, other: Value) -> Value:
        return union(self, other)

    def __ror__(self, other: Value) -> Value:
        return union(other, self)

    def __repr__(self) -> Value:
        return native.unknown("the text of a class")

    def mro(self) -> Value:
        return list(self.__mro__)


class NoneType:
    __or__, __ror__ = type.__or__, type.__ror__


class function:
    def __call__(self, /, *args: Value, **kwargs: Value) -> Value:
        return self(*args, **kwargs)

    def __get__(self, instance: Value, owner: Value = None) -> Value:
        return self if instance is None else native.bind(self, instance)


class method:
    __func__: Value
    __self__: Value
    __call__ = function.__call__

    def __new__(cls, function: Function, instance: Value) -> Value:
        return native.bind(function, instance)

    def __eq__(self, other: Value) -> Value:
        return isinstance(other, method) and self.__func__ is other.__func__ and self.__self__ is other.__self__


class module:
    def __new__(cls, /, *args: Value, **kwargs: Value) -> Value:
        return native.new_module(args[0]) if cls is module else native.new(cls)

    def __init__(self, name: Value, doc: Value = None) -> None:
        self.__name__, self.__doc__ = name, doc


class coroutine:
    close = native.nothing


class generator:
    __others__ = "close aclose send asend throw athrow"

    def __iter__(self) -> Iterator[Value]:
        return self

    def __next__(self) -> Value:
        return next(self)

    __anext__ = __next__


class slice:
    def __init__(self, start: Value, stop: Value = ..., step: Value = None) -> None:
        self.start, self.stop, self.step = (None, start, None) if stop is ... else (start, stop, step)


class property:
    __fixed__ = True
    __others__ = "getter deleter fdel"

    def __init__(self, fget: Value = None, fset: Value = None, fdel: Value = None, doc: Value = None) -> None:
        self.fget, self.fset = fget, fset
        self.__isabstractmethod__ = native.known(fget) and hasattr(fget, "__isabstractmethod__")

    def __get__(self, instance: Value, owner: Value = None) -> Value:
        return self if instance is None else self.fget(instance)

    def __set__(self, instance: Value, value: Value) -> None:
        if self.fset is None:
            raise AttributeError("the property has no setter")
        self.fset(instance, value)

    def setter(self, fset: Value) -> Value:
        return property(self.fget, fset)


class staticmethod:
    def __init__(self, function: Function) -> None:
        self.__func__ = self.__wrapped__ = function

    def __get__(self, instance: Value, owner: Value = None) -> Value:
        return self.__func__

    def __call__(self, /, *args: Value, **kwargs: Value) -> Value:
        return self.__func__(*args, **kwargs)

    def __getattr__(self, name: Value) -> Value:
        return getattr(self.__func__, name)


class classmethod:
    __init__, __getattr__ = staticmethod.__init__, staticmethod.__getattr__

    def __get__(self, instance: Value, owner: Value = None) -> Value:
        return native.bind(self.__func__, owner)


NotImplemented = object()
_ABSENT = object()

from _containers import *
from _exceptions import *
from _scalars import *


class GenericAlias:
    __fixed__ = True
    _typing = False  # whether it is spelled as typing.List is

    def __init__(self, origin: Value, args: Value) -> None:
        self.__origin__ = origin
        self.__args__ = args if native.known(args) and type(args) is tuple else (args,)

    __or__ = type.__or__
    __ror__ = type.__ror__

    def __getitem__(self, args: Value) -> Value:
        if self.__args__:
            return native.unknown("a generic alias")
        alias = GenericAlias(self.__origin__, args)
        alias._typing = True
        return alias

    def __call__(self, /, *args: Value, **kwargs: Value) -> Value:
        return self.__origin__(*args, **kwargs)

    def __eq__(self, other: Value) -> Value:
        return type(other) is GenericAlias and self.__key__() == other.__key__()

    def __key__(self) -> Value:
        return self.__origin__, self.__args__

    def __getattr__(self, name: Value) -> Value:
        if name.startswith("__") and name != "__name__":
            raise AttributeError(name)
        return getattr(self.__origin__, name)


class Union:
    def __class_getitem__(cls, args: Value) -> Value:
        return union(*GenericAlias(cls, args).__args__)


def union(*members: Value) -> "GenericAlias":
    flat = []
    for member in members:
        if not native.known(member):
            flat.append(member)
        elif type(member) is GenericAlias and member.__origin__ is Union:
            flat += member.__args__
        else:
            flat.append(NoneType if member is None else member)
    return GenericAlias(Union, tuple(flat))


def iter(iterable: Value) -> Value:
    return iterable if native.known(iterable) and native.defines(iterable, "__next__") else native.iter(iterable)


def reversed(sequence: Value) -> Value:
    if native.known(sequence) and native.defines(sequence, "__reversed__"):
        return sequence.__reversed__()
    return native.iter(native.reversed(sequence))


def next(iterator: Value, default: Value = _ABSENT) -> Value:
    if native.known(iterator) and type(iterator) is not generator:
        try:
            return iterator.__next__()
        except StopIteration:
            if default is _ABSENT:
                raise
            return default
    element = native.advance(iterator, default)
    if element is _ABSENT:
        raise StopIteration()
    return element


def callable(value: Value) -> Value:
    return native.defines(value, "__call__")


def vars(value: Value) -> Value:
    return value.__dict__


def dir(value: Value) -> Value:
    if not native.known(value):
        return native.unknown("", value)
    if native.defines(value, "__dir__") or isinstance(value, module) and hasattr(value, "__dir__"):
        return sorted(value.__dir__())
    names = set(getattr(value, "__dict__", ()))
    for cls in () if isinstance(value, module) else value.__mro__ if isinstance(value, type) else type(value).__mro__:
        names.update(cls.__dict__)
        for base in native.open_base(cls):
            names.update(base)
    return sorted(names)


def range(start: Value, stop: Value = None, step: Value = 1) -> Value:
    start, stop = (0, start) if stop is None else (start, stop)
    numbers = native.range(start, stop, step)
    numbers.start, numbers.stop, numbers.step = start, stop, step
    return numbers


def enumerate(iterable: Value, start: Value = 0) -> Iterator[Value]:
    for element in iterable:
        yield start, element
        start += 1


def zip(first: Value = (), *others: Value, strict: Value = False) -> Iterator[Value]:
    lists, i = [list(other) for other in others], 0
    count = min([len(each) for each in lists], default=None)
    for element in first:
        if i == count:
            break
        yield element, *[each[i] for each in lists]
        i += 1
    if strict:
        native.undecided("whether the lengths agree")
    for n, other in enumerate(others):
        if native.known(other) and type(other) is generator and len(lists[n]) > i:
            native.gap("zip takes only part of an iterator")


def map(function: Function, iterable: Value, *more: Value) -> Iterator[Value]:
    if more:
        return (function(*args) for args in zip(iterable, *more))
    return (function(element) for element in iterable)


def filter(function: Function, iterable: Value) -> Iterator[Value]:
    return (element for element in iterable if (element if function is None else function(element)))


def any(iterable: Value) -> Value:
    return native.holds_one(iterable, True)


def all(iterable: Value) -> Value:
    return not native.holds_one(iterable, False)


def sum(iterable: Value, start: Value = 0) -> Value:
    for element in iterable:
        start = start + element
    return start


def sorted(iterable: Value, *, key: Value = None, reverse: Value = False) -> Value:
    ordered = native.members(iterable) if key is None else list(iterable)
    native.sort(ordered, key, reverse)
    return ordered


def _extreme(beats: Function, args: Value, key: Value, default: Value) -> Value:
    best = _ABSENT
    elements = args[0] if len(args) == 1 else args
    for element in elements if key else native.members(elements):
        if best is _ABSENT or (beats(key(element), key(best)) if key else beats(element, best)):
            best = element
    if best is _ABSENT and default is _ABSENT:
        raise ValueError("the iterable is empty")
    return default if best is _ABSENT else best


def min(*args: Value, key: Value = None, default: Value = _ABSENT) -> Value:
    return _extreme(lambda a, b: a < b, args, key, default)


def max(*args: Value, key: Value = None, default: Value = _ABSENT) -> Value:
    return _extreme(lambda a, b: a > b, args, key, default)


def abs(number: Value) -> Value:
    return -number if number < 0 else number


def format(value: Value, spec: Value = "") -> Value:
    return native.format("", value, spec)


def open(file: Value, mode: Value = "r", buffering: Value = -1, encoding: Value = None, errors: Value = None) -> Value:
    from _files import File

    return File(file, mode, encoding)


def __import__(name: Value, globals: Value = None, locals: Value = None, fromlist: Value = (), level: Value = 0) -> Value:
    from importlib import import_module

    if level:
        native.gap("start-up calls __import__ for a relative name")
    for child in fromlist or ():
        native.import_from(name, child)
    imported = import_module(name)
    return imported if fromlist else import_module(name.partition(".")[0])


def exit(code: Value = None) -> None:
    raise SystemExit(code)


quit = exit
