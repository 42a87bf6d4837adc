"""JSON Schemas for annotations, in the shape of pydantic's. A detail that is not understood is an unknown value in them."""

import dataclasses
import inspect
import sys
from collections.abc import Iterable, Mapping, MutableMapping, MutableSequence, Sequence
from enum import Enum
from pathlib import Path
from types import NoneType
from typing import Annotated, Any, Final, Literal, Union

import native
from native import Function, Schema, Value
from pydantic import PLAIN_CONFIG, BaseModel, FieldInfo, PydanticUndefined, SecretStr, names_of
from stdlib.typing import NotRequired, ReadOnly, Required, TypeAliasType, TypedDict, get_args, get_origin, get_type_hints

_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", NoneType: "null"}
# The types that have no model, by their qualified names.
_FORMATS = {
    "datetime.datetime": "date-time", "datetime.date": "date", "datetime.time": "time", "datetime.timedelta": "duration",
    "uuid.UUID": "uuid", "decimal.Decimal": "decimal", "pydantic.UUID4": "uuid4", "pydantic.EmailStr": "email",
    "pydantic.AwareDatetime": "date-time", "pydantic.FilePath": "file-path", "pydantic.DirectoryPath": "directory-path",
    "pydantic.AnyUrl": "uri", "pydantic.AnyHttpUrl": "uri", "pydantic.HttpUrl": "uri",
}
_CONSTRAINTS = {
    "gt": "exclusiveMinimum", "ge": "minimum", "lt": "exclusiveMaximum", "le": "maximum", "multiple_of": "multipleOf",
    "pattern": "pattern", "min_items": "minItems", "max_items": "maxItems",
}
_LENGTHS = {"array": "Items", "object": "Properties"}
# These attributes of a field are no keywords. Any other is kept under its own name.
_APART = set("""annotation metadata default default_factory alias validation_alias json_schema_extra serialization_alias exclude
    repr frozen strict validate_default strip_whitespace to_lower to_upper _module""".split())


class Builder:
    def __init__(self, titles: bool = True, inline: bool = False, output: bool = False) -> None:
        self.titles, self.inline, self.output = titles, inline, output
        self.definitions, self.owners, self.references, self.recursive = {}, {}, [], False

    def finish(self, schema: Schema) -> Value:
        return {"$defs": self.definitions, **schema} if self.definitions and (self.recursive or not self.inline) else schema

    def root(self, annotation: Value, module: Value = None) -> Value:
        return self.finish(self.define(annotation) if is_record(annotation) else self.of(annotation, module))

    def object(self, fields: dict[str, Value], module: Value) -> dict[Value, Value]:
        properties, required = {}, []
        if not native.bounded(fields):
            return {"type": "object", "properties": native.unknown("", *fields)}
        for name, field in fields.items():
            if self.output and field.exclude:
                continue
            key = (field.serialization_alias or field.alias or name) if self.output else names_of(name, field)[0]
            schema = properties[key] = self.field(field, field.__dict__.get("_module", module))
            if self.titles and "title" not in schema and "$ref" not in (schema["anyOf"][0] if "anyOf" in schema else schema):
                schema["title"] = key.title().replace("_", " ").strip()
            if field.is_required():
                required.append(key)
        return {"type": "object", "properties": properties, **({"required": required} if required else {})}

    def field(self, field: Value, module: Value) -> Value:
        schema = self.of(field.annotation, module)
        for extra in field.metadata:
            if not native.known(extra) or _has_own_schema(type(extra)):
                schema["metadata"] = native.unknown("what an annotation's metadata does to its schema", extra)
        # A constraint on an optional value applies to the value.
        members = schema.get("anyOf")
        target = members[0] if members and len(members) == 2 and members[1].get("type") == "null" else schema
        for name, value in field.__dict__.items():
            if name in _APART or value is None:
                continue
            if name in _CONSTRAINTS:
                target[_CONSTRAINTS[name]] = value
            elif name in ("min_length", "max_length"):
                target[name[:3] + _LENGTHS.get(target.get("type"), "Length")] = value
            else:
                schema[name] = value
        if field.default is not PydanticUndefined:
            schema["default"] = native.plain(field.default)
        return _extended(schema, field.json_schema_extra)

    def of(self, annotation: Value, module: Value) -> Value:
        if not native.known(annotation):
            return self.of_unread(annotation)
        if type(annotation) is type and annotation in _TYPES:
            return {"type": _TYPES[annotation]}
        if isinstance(annotation, str):
            return self.of(native.resolve(annotation, sys.modules.get(module)), module)
        if isinstance(annotation, TypeAliasType):
            return self.named(annotation, lambda: self.of(annotation.__value__, module))
        if annotation is Any or annotation is object:
            return {}
        origin, args = get_origin(annotation) or annotation or NoneType, get_args(annotation)
        if origin is Annotated:
            return self.field(FieldInfo.from_annotated_attribute(annotation, PydanticUndefined), module)
        if origin is Union:
            return {"anyOf": [self.of(arg, module) for arg in args]}
        if origin is Literal:
            return _choices(native.plain(args))
        if origin in (Required, NotRequired, ReadOnly, Final):
            return self.of(args[0], module)
        return self.of_class(origin, args, module)

    def of_unread(self, annotation: Value) -> dict[Value, Value]:
        name = native.qualified_name(annotation)
        if name in _FORMATS:
            return {"type": "string", "format": _FORMATS[name], **({"maxLength": 2083} if name == "pydantic.HttpUrl" else {})}
        if name.startswith(("mcp.", "fastmcp.")):
            self.references += [] if None in self.definitions.values() else [name.rpartition(".")[2]]
            return {"$ref": name}  # the SDK's version decides the rest
        return {"type": native.undecided("", annotation)}

    def of_class(self, cls: Value, args: Value, module: Value) -> Value:
        if cls in _TYPES:
            return {"type": _TYPES[cls]}
        if cls in (bytes, Path, SecretStr):
            return {"type": "string", "format": {bytes: "binary", Path: "path", SecretStr: "password"}[cls]}
        if not args and isinstance(cls, type) and (is_record(cls) or issubclass(cls, Enum)):
            return self.named(cls, lambda: self.define(cls))
        if cls in (dict, Mapping, MutableMapping):
            keys = self.of(args[0], module) if args else {}
            names = {} if keys in ({}, {"type": "string"}) else {"propertyNames": keys}
            return {"type": "object", "additionalProperties": args and self.of(args[1], module) or True, **names}
        if cls is tuple and args and not (native.known(args[-1]) and args[-1] is ...):
            items = [self.of(arg, module) for arg in args]
            return {"type": "array", "prefixItems": items, "minItems": len(args), "maxItems": len(args)}
        if cls in (list, tuple, set, frozenset, Iterable, Sequence, MutableSequence):
            unique = {"uniqueItems": True} if cls in (set, frozenset) else {}
            return {"type": "array", "items": self.of(args[0], module) if args else {}, **unique}
        return {"type": native.undecided("the schema of a type that is not understood", *native.open_base(cls))}

    def named(self, definition: Value, build: Function) -> Value:
        name = definition.__name__
        if self.owners.setdefault(name, definition) is not definition:
            return {"$ref": native.unknown(f"the names that tell two classes {name} apart")}
        if name not in self.definitions:
            self.definitions[name] = None
            self.definitions[name] = build()
        self.recursive = self.recursive or self.definitions[name] is None
        return native.plain(self.definitions[name]) if self.inline and not self.recursive else {"$ref": "#/$defs/" + name}

    def define(self, cls: Value) -> Value:
        config, modes = {}, ["plain", "serializer", "computed"] if self.output else ["plain"]
        understood = not _has_own_schema(cls)
        if issubclass(cls, BaseModel):
            config = cls._config
            understood = understood and all(key in PLAIN_CONFIG for key in config)
            understood = understood and not any(hook.mode in modes for hook in cls._hooks.values())
        if issubclass(cls, Enum):
            values = native.plain([*cls.__members__.values()])
            schema = {**_choices(values), "enum": values}
            schema.pop("const", None)
        else:
            schema = self.object(_fields_of(cls), cls.__module__)
        if self.titles:
            schema["title"] = config.get("title") or cls.__name__
        if cls.__doc__:
            schema["description"] = inspect.cleandoc(cls.__doc__)
        if config.get("extra") in ("allow", "forbid"):
            schema["additionalProperties"] = config["extra"] == "allow"
        if not understood:
            schema["changes"] = native.unknown(f"how {cls.__name__} changes its own schema", *native.open_base(cls))
        return _extended(schema, config.get("json_schema_extra"))


def is_record(cls: Value) -> Value:
    if not native.known(cls) or not isinstance(cls, type):
        return False
    return issubclass(cls, (BaseModel, TypedDict)) or not native.open_base(cls) and dataclasses.is_dataclass(cls)


def _has_own_schema(cls: Value) -> Value:
    hooks = "__get_pydantic_core_schema__", "__get_pydantic_json_schema__", "__pydantic_config__"
    return native.open_base(cls) or any(hasattr(cls, name) for name in hooks)


def _extended(schema: Schema, extra: Value) -> Value:
    if extra is not None and native.known(extra) and callable(extra):
        extra(schema)
    elif extra is not None:
        schema.update(extra)
    return schema


def _choices(values: Value) -> Value:
    types = {_TYPES.get(type(value)) for value in values if native.known(value)}
    schema = {"const": values[0]} if len(values) == 1 else {"enum": values}
    return {**schema, "type": types.pop()} if len(types) == 1 else schema


def _fields_of(cls: Value) -> Value:
    if issubclass(cls, BaseModel):
        return cls.model_fields
    fields = {}
    if issubclass(cls, TypedDict):
        for name, hint in get_type_hints(cls, include_extras=True).items():
            owner = next(base for base in cls.__mro__ if name in base.__annotations__)
            form = get_origin(get_args(hint)[0] if get_origin(hint) in (Annotated, ReadOnly) else hint)
            optional = form is NotRequired or not owner.__total__ and form is not Required
            fields[name] = FieldInfo.from_annotated_attribute(hint, FieldInfo(default_factory=dict if optional else None))
        return fields
    for entry in cls.__dataclass_fields__.values():
        default = PydanticUndefined if entry.default is dataclasses.MISSING else entry.default
        if entry.default_factory is not dataclasses.MISSING:
            default = FieldInfo(default_factory=entry.default_factory)
        field = fields[entry.name] = FieldInfo.from_annotated_attribute(entry.type, default)
        field.__dict__.update(entry.metadata, **({} if entry.init else {"init": False}))
    return fields


def mentions(annotation: Value, cls: Value) -> bool:
    """Tell whether an annotation is or holds one of some classes, or an instance of one."""
    if not native.known(annotation):
        return False
    origin = get_origin(annotation)
    if origin is Union or origin is Annotated:
        for arg in annotation.__args__:
            if mentions(arg, cls):
                return True
    annotation = origin or annotation
    if not isinstance(annotation, type):
        return isinstance(annotation, cls)
    return not native.open_base(annotation) and issubclass(annotation, cls)


def as_field(parameter: Value, untyped: Value) -> Value:
    annotation = untyped if parameter.annotation is parameter.empty else parameter.annotation
    return FieldInfo.from_annotated_attribute(annotation, PydanticUndefined if parameter.default is parameter.empty else parameter.default)


def wrapped(annotation: Value) -> dict[Value, Value]:
    """Return the fields of an object that holds a result of another type."""
    return {"result": FieldInfo.from_annotated_attribute(annotation, PydanticUndefined)}
