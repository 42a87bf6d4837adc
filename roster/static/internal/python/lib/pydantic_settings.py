import json
import os
from typing import Annotated, Union, get_args, get_origin

import native
from _versions import version_of
from dotenv import dotenv_values
from native import Value
from pydantic import PLAIN_CONFIG, BaseModel, ValidationError, names_of

__exact__ = True
__submodules__ = "main sources"

version_of("pydantic_settings")
SettingsConfigDict = dict


class NoDecode: ...


def _members(annotation: Value) -> list[Value]:
    origin = get_origin(annotation)
    if origin is Union or origin is Annotated:
        return [member for arg in get_args(annotation)[: 1 if origin is Annotated else None] for member in _members(arg)]
    member = origin or annotation
    return [member] if native.known(member) and isinstance(member, type) else []


class _Environment:
    def __init__(self, config: dict[str, Value]) -> None:
        self.config, self.files, self.used = config, {}, set()
        paths = config.get("env_file") or []
        for path in paths if isinstance(paths, (list, tuple)) else [paths]:
            self.files.update(dotenv_values(os.path.expanduser(path)))
        if not config.get("case_sensitive"):
            self.files = {name.upper(): value for name, value in self.files.items()}
        self.spellings = {name.upper(): name for name in native.variables()}

    def get(self, name: str) -> Value:
        if not self.config.get("case_sensitive"):
            name = self.spellings.get(name.upper(), name.upper())
        key = name if self.config.get("case_sensitive") else name.upper()
        self.used.add(key)
        value = os.environ.get(name, self.files.get(key))
        return None if self.config.get("env_ignore_empty") and value == "" else value

    def read(self, model: Value, prefix: str, skip: Value = (), nested: bool = False) -> Value:
        found = {}
        for name, field in model.model_fields.items():
            keys = names_of(name, field)
            aliased = field.validation_alias or field.alias
            variables = [*keys] if aliased and not nested else [prefix + key for key in keys]
            if aliased and self.config.get("populate_by_name"):
                variables.append(prefix + name)
            value = self.value(field, variables)
            if value is not None and name not in skip:
                found[keys[0]] = value
        return found

    def value(self, field: Value, variables: Value) -> Value:
        value = None
        for variable in variables:
            value = self.get(variable) if value is None else value
        members = _members(field.annotation)
        decodes = self.config.get("enable_decoding", True) and not any(native.known(m) and m is NoDecode for m in field.metadata)
        if value is not None and decodes and any(issubclass(m, (list, tuple, set, frozenset, dict, BaseModel)) for m in members):
            try:
                value = json.loads(value)
            except ValueError:
                if get_origin(field.annotation) is not Union:
                    raise
        delimiter = self.config.get("env_nested_delimiter")
        for member in members if delimiter else ():
            if issubclass(member, BaseModel):
                inner = self.read(member, variables[0] + delimiter, nested=True)
                value = {**(value or {}), **inner} if inner else value
        return value


class BaseSettings(BaseModel):
    model_config = {"validate_default": True, "extra": "forbid"}

    def __init__(self, /, **values: Value) -> None:
        cls = type(self)
        config = {**cls._config, **{key[1:]: values.pop(key) for key in [*values] if key.startswith("_")}}
        environment = _Environment(config)
        found = environment.read(cls, config.get("env_prefix", ""), values)
        others = {name.lower(): value for name, value in environment.files.items() if value and name not in environment.used}
        if others and config["extra"] == "forbid" and not config.get("env_prefix") and not config.get("env_nested_delimiter"):
            raise ValidationError("the .env file has an extra field")
        if hasattr(cls, "settings_customise_sources") or others and config["extra"] != "ignore" or config.keys() - PLAIN_CONFIG:
            found = native.undecided("settings from a source that is not read")
        super().__init__(**{**found, **values})
