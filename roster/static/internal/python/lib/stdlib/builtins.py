"""The built-in names. Go code makes the classes that it needs before this runs."""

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
exec = native.exec
eval = native.eval
Ellipsis = ...
__debug__ = not native.optimized()


class object:
    __others__ = """__repr__ __str__ __format__ __hash__ __ne__ __lt__ __le__ __gt__ __ge__ __dir__ __sizeof__
        __reduce__ __reduce_ex__ __getstate__ __subclasshook__ __init_subclass__"""
    __new__ = native.new
    __init__ = native.nothing
    __setattr__ = native.store
    __delattr__ = native.store
    __getattribute__ = native.fetch

    def __class_getitem__(cls, args):
        return GenericAlias(cls, args)

    def __eq__(self, other):
        return self is other


class type:
    __new__ = native.new_type
    __call__ = native.construct
    __subclasses__ = native.subclasses

    def __or__(self, other):
        return union(self, other)

    def __ror__(self, other):
        return union(other, self)

    def __repr__(self):
        return native.unknown("the text of a class")

    def mro(self):
        return list(self.__mro__)


class NoneType:
    __or__, __ror__ = type.__or__, type.__ror__


class function:
    def __call__(self, /, *args, **kwargs):
        return self(*args, **kwargs)

    def __get__(self, instance, owner=None):
        return self if instance is None else native.bind(self, instance)


class method:
    __call__ = function.__call__

    def __new__(cls, function, instance):
        return native.bind(function, instance)

    def __eq__(self, other):
        return isinstance(other, method) and self.__func__ is other.__func__ and self.__self__ is other.__self__


class module:
    def __new__(cls, /, *args, **kwargs):
        return native.new_module(args[0]) if cls is module else native.new(cls)

    def __init__(self, name, doc=None):
        self.__name__, self.__doc__ = name, doc


class coroutine:
    close = native.nothing


class generator:
    __others__ = "close aclose send asend throw athrow"

    def __iter__(self):
        return self

    def __next__(self):
        return next(self)

    __anext__ = __next__


class slice:
    def __init__(self, start, stop=..., step=None):
        self.start, self.stop, self.step = (None, start, None) if stop is ... else (start, stop, step)


class property:
    __fixed__ = True
    __others__ = "getter deleter fdel"

    def __init__(self, fget=None, fset=None, fdel=None, doc=None):
        self.fget, self.fset = fget, fset
        self.__isabstractmethod__ = native.known(fget) and hasattr(fget, "__isabstractmethod__")

    def __get__(self, instance, owner=None):
        return self if instance is None else self.fget(instance)

    def __set__(self, instance, value):
        if self.fset is None:
            raise AttributeError("the property has no setter")
        self.fset(instance, value)

    def setter(self, fset):
        return property(self.fget, fset)


class staticmethod:
    def __init__(self, function):
        self.__func__ = self.__wrapped__ = function

    def __get__(self, instance, owner=None):
        return self.__func__

    def __call__(self, /, *args, **kwargs):
        return self.__func__(*args, **kwargs)

    def __getattr__(self, name):
        return getattr(self.__func__, name)


class classmethod:
    __init__, __getattr__ = staticmethod.__init__, staticmethod.__getattr__

    def __get__(self, instance, owner=None):
        return native.bind(self.__func__, owner)


NotImplemented = object()
_ABSENT = object()

from _containers import *
from _exceptions import *
from _scalars import *


class GenericAlias:
    __fixed__ = True
    _typing = False  # whether it is spelled as typing.List is

    def __init__(self, origin, args):
        self.__origin__ = origin
        self.__args__ = args if native.known(args) and type(args) is tuple else (args,)

    __or__ = type.__or__
    __ror__ = type.__ror__

    def __getitem__(self, args):
        if self.__args__:
            return native.unknown("a generic alias")
        alias = GenericAlias(self.__origin__, args)
        alias._typing = True
        return alias

    def __call__(self, /, *args, **kwargs):
        return self.__origin__(*args, **kwargs)

    def __eq__(self, other):
        return type(other) is GenericAlias and self.__key__() == other.__key__()

    def __key__(self):
        return self.__origin__, self.__args__

    def __getattr__(self, name):
        if name.startswith("__") and name != "__name__":
            raise AttributeError(name)
        return getattr(self.__origin__, name)


class Union:
    def __class_getitem__(cls, args):
        return union(*GenericAlias(cls, args).__args__)


def union(*members):
    flat = []
    for member in members:
        if not native.known(member):
            flat.append(member)
        elif type(member) is GenericAlias and member.__origin__ is Union:
            flat += member.__args__
        else:
            flat.append(NoneType if member is None else member)
    return GenericAlias(Union, tuple(flat))


def iter(iterable):
    return iterable if native.known(iterable) and native.defines(iterable, "__next__") else native.iter(iterable)


def reversed(sequence):
    if native.known(sequence) and native.defines(sequence, "__reversed__"):
        return sequence.__reversed__()
    return native.iter(native.reversed(sequence))


def next(iterator, default=_ABSENT):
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


def callable(value):
    return native.defines(value, "__call__")


def vars(value):
    return value.__dict__


def dir(value):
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


def range(start, stop=None, step=1):
    start, stop = (0, start) if stop is None else (start, stop)
    numbers = native.range(start, stop, step)
    numbers.start, numbers.stop, numbers.step = start, stop, step
    return numbers


def enumerate(iterable, start=0):
    for element in iterable:
        yield start, element
        start += 1


def zip(first=(), *others, strict=False):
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


def map(function, iterable, *more):
    if more:
        return (function(*args) for args in zip(iterable, *more))
    return (function(element) for element in iterable)


def filter(function, iterable):
    return (element for element in iterable if (element if function is None else function(element)))


def any(iterable):
    return native.holds_one(iterable, True)


def all(iterable):
    return not native.holds_one(iterable, False)


def sum(iterable, start=0):
    for element in iterable:
        start = start + element
    return start


def sorted(iterable, *, key=None, reverse=False):
    ordered = list(iterable)
    native.sort(ordered, key, reverse)
    return ordered


def _extreme(beats, args, key, default):
    best = _ABSENT
    for element in args[0] if len(args) == 1 else args:
        if best is _ABSENT or (beats(key(element), key(best)) if key else beats(element, best)):
            best = element
    if best is _ABSENT and default is _ABSENT:
        raise ValueError("the iterable is empty")
    return default if best is _ABSENT else best


def min(*args, key=None, default=_ABSENT):
    return _extreme(lambda a, b: a < b, args, key, default)


def max(*args, key=None, default=_ABSENT):
    return _extreme(lambda a, b: a > b, args, key, default)


def abs(number):
    return -number if number < 0 else number


def divmod(a, b):
    return a // b, a % b


def pow(base, exponent):
    return base**exponent


def round(number, digits=None):
    if not native.known(number) or digits is not None:
        return native.unknown("a rounded number", number)
    nearest = int((number + 0.5) // 1)
    return nearest - nearest % 2 if nearest - number == 0.5 else nearest


def format(value, spec=""):
    return native.format("", value, spec)


def open(file, mode="r", buffering=-1, encoding=None, errors=None):
    from _files import File

    return File(file, mode, encoding)


def print(*values, sep=" ", end="\n", file=None, flush=False):
    from _client import stdout

    file = stdout if file is None else file
    if native.known(file) and getattr(file, "awaited", True):
        file.write(sep.join([str(value) for value in values]) + end)


def __import__(name, globals=None, locals=None, fromlist=(), level=0):
    from importlib import import_module

    if level:
        native.gap("start-up calls __import__ for a relative name")
    for child in fromlist or ():
        native.import_from(name, child)
    imported = import_module(name)
    return imported if fromlist else import_module(name.partition(".")[0])


def compile(source, filename, mode):
    from _syntax import Statements

    return source if mode == "eval" else Statements(source)


def exit(code=None):
    raise SystemExit(code)


quit = exit
