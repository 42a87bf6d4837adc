from stdlib.collections import OrderedDict, _Record, defaultdict, deque
from collections.abc import *

__exact__ = True

TYPE_CHECKING = False
Union = Union
AbstractSet = Set
List, Dict, Set, FrozenSet, Tuple, Type = [GenericAlias(cls, ()) for cls in (list, dict, set, frozenset, tuple, type)]
DefaultDict, Deque = defaultdict, deque
Text = LiteralString = str


class Any: ...
class Literal: ...
class ClassVar: ...
class Final: ...
class Required: ...
class NotRequired: ...
class ReadOnly: ...
class Generic: ...
class TypeAlias: ...


class Doc:
    def __init__(self, documentation):
        self.documentation = documentation


class _Structural(ABCMeta):
    def __instancecheck__(cls, value):
        if Protocol not in cls.__bases__:
            return False
        return all(hasattr(value, name) for name in [*cls.__dict__, *cls.__annotations__] if not name.startswith("_"))


class Protocol(metaclass=_Structural): ...


class Optional:
    def __class_getitem__(cls, arg):
        return union(arg, None)


class Annotated:
    def __class_getitem__(cls, args):
        first, *metadata = args
        if get_origin(first) is Annotated:
            first, *metadata = *first.__args__, *metadata
        alias = GenericAlias(cls, (first, *metadata))
        alias.__metadata__ = tuple(metadata)
        return alias


class TypeVar:
    def __init__(self, name, *constraints, **options):
        self.__name__ = name

    __or__ = type.__or__
    __ror__ = type.__ror__


class ParamSpec(TypeVar):
    args = kwargs = Any


class TypeAliasType(TypeVar):
    def __init__(self, name, value=None, *, compute=None, type_params=()):
        self.__name__, self._compute = name, compute or (lambda: value)

    __value__ = property(lambda self: self._compute())


class _TypedDictMeta(type):
    def __init__(cls, name, bases, namespace, total=True):
        cls.__total__ = total

    def __call__(cls, /, *args, **kwargs):
        if cls is TypedDict:
            return _TypedDictMeta(args[0], (TypedDict,), {"__annotations__": args[1]}, **kwargs)
        return dict(*args, **kwargs)


class TypedDict(metaclass=_TypedDictMeta): ...


class NamedTuple(_Record):
    def __new__(cls, /, *args, **kwargs):
        if cls is NamedTuple:
            return type(args[0], (cls,), {"__annotations__": dict(args[1])})
        return super().__new__(cls, *args, **kwargs)

    def __init_subclass__(cls):
        if NamedTuple in cls.__bases__:
            cls._fields = cls.__match_args__ = tuple(cls.__annotations__)
            cls._field_defaults = {name: cls.__dict__[name] for name in cls._fields if name in cls.__dict__}


def cast(typ, val):
    return val


def NewType(name, base):
    return base


def final(definition):
    return definition


overload = override = runtime_checkable = final


def dataclass_transform(**options):
    return final


get_origin = native.origin


def get_args(annotation):
    if not native.known(annotation):
        return native.unknown("", annotation)
    return annotation.__args__ if type(annotation) is GenericAlias else ()


def get_type_hints(owner, globalns=None, localns=None, include_extras=False):
    hints = {}
    for each in reversed(owner.__mro__) if isinstance(owner, type) else [owner]:
        for name, hint in getattr(each, "__annotations__", {}).items():
            hints[name] = hint.__args__[0] if not include_extras and get_origin(hint) is Annotated else hint
    return hints
