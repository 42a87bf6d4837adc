"""pydantic's lax validation. What is not plainly valid or invalid is undecided."""

import inspect
import re
from enum import Enum
from pathlib import Path
from types import NoneType

import native
from _options import FALSE, TRUE, is_true
from native import Function, Value
from pydantic import AfterValidator, BaseModel, FieldInfo, PydanticUndefined, SecretStr, ValidationError
from stdlib.typing import Annotated, Any, Literal, TypeAliasType, Union, get_args, get_origin

_CHECKS = {
    "gt": lambda value, bound: value > bound,
    "ge": lambda value, bound: value >= bound,
    "lt": lambda value, bound: value < bound,
    "le": lambda value, bound: value <= bound,
    "min_length": lambda value, bound: len(value) >= bound,
    "max_length": lambda value, bound: len(value) <= bound,
    "pattern": lambda value, bound: re.search(bound, value),
}
# The other attributes of a field that validation follows, or that do not concern it.
_UNDERSTOOD = set("""annotation metadata default default_factory alias validation_alias serialization_alias title description
    examples json_schema_extra deprecated repr exclude validate_default discriminator _module""".split())


class Info:
    def __init__(self, field_name: Value, data: Value, config: dict[str, Value]) -> None:
        self.field_name, self.data, self.config, self.context = field_name, data, config, None


def undecided(*causes: Value) -> Value:
    return native.undecided("what pydantic makes of a value", *causes)


def call(function: Function, mode: str, value: Value, info: Value) -> Value:
    """Run a validator."""
    if mode not in ("before", "after"):
        return undecided(value)
    required = [p for p in inspect.signature(function).parameters.values() if p.default is p.empty and p.kind < p.VAR_POSITIONAL]
    try:
        return function(*(value, info)[: len(required)])
    except (ValueError, AssertionError):
        raise ValidationError("a validator refuses the value") from None


def convert_field(field: Value, value: Value, info: Value, validators: Value = ()) -> Value:
    steps, attributes = [], field.__dict__
    for extra in field.metadata:
        if not native.known(extra) or native.defines(extra, "__get_pydantic_core_schema__"):
            return undecided(value, extra)
        if isinstance(extra, AfterValidator):
            steps.append((extra.func, extra.mode))
    steps += validators
    for function, mode in reversed(steps):
        value = value if mode == "after" else call(function, mode, value, info)
    value = convert(field.annotation, value, info)
    for name, bound in attributes.items():
        if name in _UNDERSTOOD or bound is None or value is None:
            continue
        if name not in _CHECKS:
            return undecided(value)
        if not native.known(value):
            undecided(value)
        elif not _CHECKS[name](value, bound):
            raise ValidationError("the value breaks a constraint")
    for function, mode in steps:
        value = call(function, mode, value, info) if mode == "after" else value
    return value


def convert(annotation: Value, value: Value, info: Value) -> Value:
    if not native.known(annotation):
        return undecided(value, annotation)
    if annotation is Any:
        return value
    if isinstance(annotation, TypeAliasType):
        return convert(annotation.__value__, value, info)
    origin, args = get_origin(annotation) or annotation, get_args(annotation)
    if origin is Annotated:
        return convert_field(FieldInfo.from_annotated_attribute(annotation, PydanticUndefined), value, info)
    if origin is Union:
        return _convert_union(args, value, info)
    if not native.known(value):
        result = undecided(value)
        if isinstance(value, str) and (origin is bool or origin is Literal or origin is str and "str_to_lower" not in info.config):
            return is_true(value) if origin is bool else value
        return SecretStr(value) if origin is SecretStr else result
    if origin is Literal and value not in args or value is None and origin not in (Literal, NoneType, None, object):
        raise ValidationError("the value is not allowed")
    if origin is Literal:
        return args[args.index(value)]
    if origin in (list, set, frozenset) and type(value) in (list, tuple, set, frozenset):
        return origin([convert(args[0], each, info) for each in value] if args else value)
    if origin is dict and type(value) is dict:
        return {convert(args[0], key, info): convert(args[1], each, info) for key, each in value.items()} if args else {**value}
    return undecided() if args or not isinstance(origin, type) else _convert_class(origin, value, info.config)


def _convert_union(members: Value, value: Value, info: Value) -> Value:
    others = [member for member in members if not (native.known(member) and member is NoneType)]
    if len(others) < len(members) and value is None:
        return None
    exact = [member for member in others if native.known(member) and native.known(value) and type(value) is member]
    if exact or len(others) == 1:
        return convert((exact or others)[0], value, info)
    fitting = []
    for member in others:
        try:
            fitting.append(convert(member, value, info))
        except ValidationError:
            pass
    return fitting[0] if len(fitting) == 1 else undecided(value)


def _convert_class(cls: Value, value: Value, config: dict[str, Value]) -> Value:
    given = type(value)
    if cls is str and given is str:
        value = value.strip() if config.get("str_strip_whitespace") else value
        return value.lower() if config.get("str_to_lower") else value
    if issubclass(cls, Enum) and (given is cls or value in cls):
        return cls(value).value if config.get("use_enum_values") else cls(value)
    if given is cls or isinstance(value, cls) and cls not in (str, int):
        return value
    if cls is bool and given is str and value.lower() in TRUE + FALSE:
        return value.lower() in TRUE
    if issubclass(cls, BaseModel) and given is dict:
        return cls.model_validate(value)
    numeric = given is str and re.fullmatch(r"-?[0-9]+" if cls is int else r"-?[0-9]+(\.[0-9]+)?", value)
    if cls in (int, float) and (numeric or given is int) or cls in (Path, SecretStr) and given is str:
        return cls(value)
    return undecided()
