from typing import ClassVar, get_origin

import native
from native import Value

__exact__ = True

MISSING = object()


class KW_ONLY: ...
class InitVar: ...


class Field:
    def __init__(self, *, default: Value = MISSING, default_factory: Value = MISSING, init: bool = True, kw_only: Value = None,
                 metadata: Value = None, repr: bool = True, compare: bool = True) -> None:
        self.default, self.default_factory, self.init, self.kw_only = default, default_factory, init, kw_only
        self.metadata, self.compare = metadata or {}, compare


def field(**options: Value) -> "Field":
    return Field(**options)


def dataclass(cls: Value = None, /, *, init: bool = True, eq: bool = True, frozen: bool = False, kw_only: bool = False, order: bool = False,
              slots: bool = False, repr: bool = True) -> Value:
    if cls is None:
        return lambda cls: dataclass(cls, init=init, eq=eq, frozen=frozen, kw_only=kw_only)
    if not native.known(cls):
        return cls
    cls.__dataclass_fields__ = _Fields(cls, kw_only)
    native.store(cls, "__match_args__", _Positional())
    if init and "__init__" not in cls.__dict__:
        cls.__init__ = lambda self, /, *args, **kwargs: _initialise(self, cls, args, kwargs)
    if eq and "__eq__" not in cls.__dict__:
        cls.__eq__ = lambda self, other: type(other) is type(self) and _values(self) == _values(other)
    if eq and frozen:
        cls.__key__ = lambda self: (type(self), _values(self))
    if frozen:
        cls.__setattr__ = _refuse
    return cls


class FrozenInstanceError(AttributeError): ...


def _refuse(self: Value, name: str, value: Value) -> None:
    raise FrozenInstanceError(name)


class _Fields:
    """Finds the fields on first use, since most classes are never used."""

    def __init__(self, cls: Value, kw_only: Value) -> None:
        self.cls, self.kw_only, self.found = cls, kw_only, {}

    def __get__(self, instance: Value, owner: Value) -> Value:
        return native.remember(self.found, self.cls, self.find)

    def find(self, cls: Value) -> Value:
        kw_only, found = self.kw_only, {}
        for base in reversed(cls.__bases__):
            if hasattr(base, "__dataclass_fields__") and not native.open_base(base):
                found.update(base.__dataclass_fields__)
        for name, annotation in cls.__annotations__.items():
            hint = native.evaluated(annotation)
            form = get_origin(hint) or (hint if native.known(hint) else None)
            if form is KW_ONLY:
                kw_only = True
            elif form is not ClassVar:
                given = cls.__dict__.get(name, found[name].default if name in found else MISSING)
                entry: Value = given if native.known(given) and isinstance(given, Field) else Field(default=given)
                entry.name, entry.type, entry._only_init = name, annotation, form is InitVar
                entry.kw_only = kw_only if entry.kw_only is None else entry.kw_only
                found[name] = entry
        return found


class _Positional:
    def __get__(self, instance: Value, owner: Value) -> list[Value]:
        return [entry.name for entry in owner.__dataclass_fields__.values() if entry.init and not entry.kw_only]


def _initialise(self: Value, cls: Value, args: Value, kwargs: Value) -> None:
    given = {**dict(zip(cls.__match_args__, args)), **kwargs} if args else kwargs
    extra, names = [], cls.__dataclass_fields__
    if args and len(args) > len(cls.__match_args__) or not all(name in names for name in kwargs if native.known(name)):
        raise TypeError("the arguments do not fit the fields")
    for name, entry in cls.__dataclass_fields__.items():
        value = given.get(name, entry.default)
        if value is MISSING and entry.default_factory is not MISSING:
            value = entry.default_factory()
        if value is MISSING and entry.init:
            raise TypeError(f"missing argument {name}")
        if entry._only_init:
            extra.append(value)
        elif value is not MISSING:
            (native.store if type(self).__setattr__ is _refuse else setattr)(self, name, value)
    if hasattr(self, "__post_init__"):
        self.__post_init__(*extra)


def _values(self: Value) -> tuple[Value, ...]:
    return tuple([getattr(self, entry.name) for entry in fields(self) if entry.compare])


def fields(value: Value) -> tuple[Value, ...]:
    return tuple([entry for entry in value.__dataclass_fields__.values() if not entry._only_init])


def is_dataclass(value: Value) -> bool:
    return hasattr(value, "__dataclass_fields__")


def asdict(value: Value) -> Value:
    if not native.known(value):
        return value
    if is_dataclass(value):
        return {entry.name: asdict(getattr(value, entry.name)) for entry in fields(value)}
    if isinstance(value, dict):
        return {key: asdict(each) for key, each in value.items()}
    return type(value)([asdict(each) for each in value]) if type(value) in (list, tuple) else value


def replace(value: Value, /, **changes: Value) -> Value:
    return type(value)(**{**{entry.name: getattr(value, entry.name) for entry in fields(value) if entry.init}, **changes})
