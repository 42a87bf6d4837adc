import native
from native import Function, Value
from stdlib.builtins import GenericAlias, Union, union
from stdlib.collections import OrderedDict, _Record, defaultdict
from stdlib.collections.abc import *

__exact__ = True

TYPE_CHECKING = False
AbstractSet = Set
List, Dict, Set, FrozenSet, Tuple, Type = [GenericAlias(cls, ()) for cls in (list, dict, set, frozenset, tuple, type)]
DefaultDict = defaultdict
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
    def __init__(self, documentation: Value) -> None:
        self.documentation = documentation


class _Structural(ABCMeta):
    def __instancecheck__(cls, value: Value) -> bool:
        if Protocol not in cls.__bases__:
            return False
        return all(hasattr(value, name) for name in [*cls.__dict__, *cls.__annotations__] if not name.startswith("_"))


class Protocol(metaclass=_Structural): ...


class Optional:
    def __class_getitem__(cls, arg: Value) -> Value:
        return union(arg, None)


class Annotated:
    def __class_getitem__(cls, args: Value) -> Value:
        first, *metadata = args
        if get_origin(first) is Annotated:
            first, *metadata = *first.__args__, *metadata
        alias = GenericAlias(cls, (first, *metadata))
        alias.__metadata__ = tuple(metadata)
        return alias


class TypeVar:
    def __init__(self, name: str, *constraints: Value, **options: Value) -> None:
        self.__name__ = name

    __or__ = type.__or__
    __ror__ = type.__ror__


class ParamSpec(TypeVar):
    args = kwargs = Any


class TypeAliasType(TypeVar):
    def __init__(self, name: str, value: Value = None, *, compute: Function | None = None, type_params: Value = ()) -> None:
        self.__name__, self._compute = name, compute or (lambda: value)

    __value__ = property(lambda self: self._compute())


class _TypedDictMeta(type):
    def __init__(cls, name: str, bases: Value, namespace: dict[str, Value], total: bool = True) -> None:
        cls.__total__ = total

    def __call__(cls, /, *args: Value, **kwargs: Value) -> Value:
        if cls is TypedDict:
            return _TypedDictMeta(args[0], (TypedDict,), {"__annotations__": args[1]}, **kwargs)
        return dict(*args, **kwargs)


class TypedDict(metaclass=_TypedDictMeta): ...


class NamedTuple(_Record):
    def __new__(cls, /, *args: Value, **kwargs: Value) -> Value:
        if cls is NamedTuple:
            return type(args[0], (cls,), {"__annotations__": dict(args[1])})
        return super().__new__(cls, *args, **kwargs)

    def __init_subclass__(cls) -> None:
        if NamedTuple in cls.__bases__:
            cls._fields = tuple(cls.__annotations__)
            cls._field_defaults = {name: cls.__dict__[name] for name in cls._fields if name in cls.__dict__}


def cast(typ: Value, val: Value) -> Value:
    return val


def NewType(name: str, base: int) -> Value:
    return base


def final(definition: Value) -> Value:
    return definition


overload = override = runtime_checkable = final


def dataclass_transform(**options: Value) -> Value:
    return final


get_origin = native.origin


def get_args(annotation: Value) -> Value:
    if not native.known(annotation):
        return native.unknown("", annotation)
    return annotation.__args__ if type(annotation) is GenericAlias else ()


def _quotes(hint: Value) -> bool:
    origin = get_origin(hint)
    if origin is None or origin is Literal:
        return native.known(hint) and isinstance(hint, str)
    return any(_quotes(arg) for arg in hint.__args__[: 1 if origin is Annotated else None])


def get_type_hints(owner: Value, globalns: Value = None, localns: Value = None, include_extras: bool = False) -> Value:
    hints = {}
    for each in reversed(owner.__mro__) if isinstance(owner, type) else [owner]:
        for name, annotation in getattr(each, "__annotations__", {}).items():
            hint = native.evaluated(annotation)
            if not native.called_by_model() and _quotes(hint):
                hint = native.undecided("a type that quotes another")
            hints[name] = hint.__args__[0] if not include_extras and get_origin(hint) is Annotated else hint
    return hints
