"""pydantic 2. Validation is in _validation, and schemas are in _schema."""

import inspect
from copy import copy, deepcopy
from functools import wraps
from types import GenericAlias
from typing import Annotated, ClassVar, get_origin

import native
from _versions import version_of
from native import Function, Iterator, Schema, Value

__exact__ = True
__submodules__ = "fields main types networks config functional_validators json_schema"

version_of("pydantic")
PydanticUndefined = object()
ConfigDict = dict
# The keys of a config that both validation and schemas follow, or that concern neither.
PLAIN_CONFIG = """title extra json_schema_extra alias_generator populate_by_name validate_by_name validate_default frozen
    validate_assignment use_enum_values str_strip_whitespace str_to_lower arbitrary_types_allowed from_attributes
    protected_namespaces defer_build hide_input_in_errors env_prefix env_file env_file_encoding env_nested_delimiter
    env_ignore_empty case_sensitive enable_decoding""".split()


class ValidationError(ValueError):
    __others__ = "errors error_count json title"


class FieldInfo:
    __others__ = "metadata frozen repr deprecated discriminator alias_priority asdict from_annotation merge_field_infos"
    default_factory = alias = validation_alias = serialization_alias = title = description = None
    annotation = json_schema_extra = examples = exclude = None
    default = PydanticUndefined

    def __init__(self, default: Value = PydanticUndefined, **attributes: Value) -> None:
        if default is not PydanticUndefined and not (native.known(default) and default is ...):
            self.default = default
        self.__dict__.update(attributes)

    def is_required(self) -> bool:
        return self.default is PydanticUndefined and self.default_factory is None

    def get_default(self, *, call_default_factory: bool = False) -> Value:
        if self.default_factory is None:
            return deepcopy(self.default)
        return self.default_factory() if call_default_factory else None

    @staticmethod
    def from_annotated_attribute(annotation: Value, default: Value) -> Value:
        annotation, field, metadata = native.evaluated(annotation), native.new(FieldInfo), []
        if get_origin(annotation) is Annotated:
            for extra in annotation.__metadata__:
                if native.known(extra) and isinstance(extra, FieldInfo):
                    field.__dict__.update(extra.__dict__)
                    metadata += extra.__dict__.get("metadata", ())
                else:
                    metadata.append(extra)
            annotation = annotation.__args__[0]
        if native.known(default) and isinstance(default, FieldInfo):
            field.__dict__.update(default.__dict__)
            metadata += default.__dict__.get("metadata", ())
        else:
            FieldInfo.__init__(field, default)
        field.annotation, field.metadata = annotation, metadata
        return field


def Field(default: Value = PydanticUndefined, **attributes: Value) -> "FieldInfo":
    return FieldInfo(default, **attributes)


StringConstraints = Field


class PrivateAttr(FieldInfo): ...


def _constrained(base: Value) -> Function:
    return lambda **constraints: Annotated[base, Field(**constraints)]


constr, conint, confloat = _constrained(str), _constrained(int), _constrained(float)
PositiveInt, NonNegativeInt, PositiveFloat, NonNegativeFloat = conint(gt=0), conint(ge=0), confloat(gt=0), confloat(ge=0)
StrictStr, StrictInt, StrictFloat, StrictBool = [_constrained(base)(strict=True) for base in (str, int, float, bool)]


def conlist(item_type: Value, **constraints: Value) -> Value:
    return _constrained(GenericAlias(list, (item_type,)))(**constraints)


class SecretStr:
    __fixed__ = True

    def __init__(self, secret_value: Value) -> None:
        self.get_secret_value = lambda: secret_value

    def __len__(self) -> int:
        return len(self.get_secret_value())


class AliasChoices:
    def __init__(self, *choices: Value) -> None:
        self.choices = choices


class AfterValidator:
    mode = "after"

    def __init__(self, func: Function) -> None:
        self.func = func


class BeforeValidator(AfterValidator): mode = "before"
class WrapValidator(AfterValidator): mode = "wrap"


class _Hook:
    """A validator or serializer of some fields or, without any, of a whole model."""

    def __init__(self, function: Value, fields: Value, mode: str) -> None:
        self.function: Value = getattr(function, "__func__", function)
        self.fields, self.mode = fields, mode

    def __get__(self, instance: Value, owner: Value) -> Value:
        if self.mode == "computed":
            return self.function.__get__(instance, owner)
        return native.bind(self.function, instance if not self.fields and self.mode == "after" else owner)


def field_validator(*fields: Value, mode: str = "after", check_fields: Value = None, json_schema_input_type: Value = None) -> Function:
    return lambda function: _Hook(function, fields, mode if json_schema_input_type is None else "plain")


def model_validator(*, mode: str) -> Value:
    return field_validator(mode=mode)


def validator(*fields: Value, **options: Value) -> Function:
    return lambda function: _Hook(function, (), "wrap")


def root_validator(function: Value = None, **options: Value) -> Value:
    return validator()(function) if function else validator()


def field_serializer(*fields: Value, **options: Value) -> Function:
    return lambda function: _Hook(function, fields, "serializer")


def model_serializer(function: Value = None, **options: Value) -> Value:
    return field_serializer()(function) if function else field_serializer()


def computed_field(function: Value = None, **options: Value) -> Value:
    if function is None:
        return computed_field
    return _Hook(property(function) if inspect.isfunction(function) else function, (), "computed")


class _PerClass:
    """An attribute that each class computes on first use."""

    def __init__(self, compute: Function) -> None:
        self.compute, self.results = compute, {}

    def __get__(self, instance: Value, owner: Value) -> Value:
        return native.remember(self.results, owner, self.compute)


def _find_fields(cls: Value) -> Value:
    fields = {}
    for base in reversed(cls.__mro__[:-1]):
        for unread in native.open_base(base):
            fields.update(unread)
        for name, annotation in inspect.get_annotations(base, eval_str=True).items():
            is_class_variable = native.known(annotation) and (get_origin(annotation) or annotation) is ClassVar
            if not name.startswith("_") and name != "model_config" and not is_class_variable:
                fields[name] = FieldInfo.from_annotated_attribute(annotation, base.__dict__.get(name, PydanticUndefined))
                fields[name]._module = base.__module__
    generate = cls._config.get("alias_generator")
    for name, field in fields.items() if generate else ():
        field.alias = field.alias or generate(name)
    return fields


def _find_config(cls: Value) -> Value:
    config = {}
    for base in reversed(cls.__mro__):
        own = base.__dict__
        config.update({key: value for key, value in vars(own["Config"]).items() if key[0] != "_"} if "Config" in own else {})
        config.update(own.get("model_config", {}))
        config.update(own.get("_keywords", {}))
    return config


def _find_members(wanted: Value) -> Value:
    def find(cls: Value) -> dict[Value, Value]:
        members = {}
        for base in reversed(cls.__mro__[:-2]):
            members.update(base.__dict__)
        return {name: each for name, each in members.items() if native.known(each) and wanted(name, each)}

    return _PerClass(find)


def names_of(name: str, field: Value) -> list[Value]:
    """Return the keys that a field is read from."""
    alias = field.validation_alias or field.alias
    return [*alias.choices] if isinstance(alias, AliasChoices) else [alias or name]


class BaseModel:
    __others__ = """model_dump_json json model_extra model_computed_fields model_validate_json model_validate_strings model_construct
        construct schema_json parse_raw parse_file from_orm validate __pydantic_fields__ __pydantic_extra__ __signature__"""
    _given: set[str]
    model_config = {}
    model_fields = __fields__ = _PerClass(_find_fields)
    model_post_init = model_rebuild = update_forward_refs = native.nothing
    _config = _PerClass(_find_config)
    _hooks = _find_members(lambda name, each: isinstance(each, _Hook))
    _private = _find_members(lambda name, each: isinstance(each, PrivateAttr))

    def __init_subclass__(cls: Value, **keywords: Value) -> None:
        cls._keywords = keywords
        if hasattr(cls, "__pydantic_init_subclass__"):
            native.gap("a pydantic model has __pydantic_init_subclass__, which is not understood")

    def __init__(self, /, **data: Value) -> None:
        from _validation import Info, call, convert_field, undecided

        cls, values, config = type(self), {}, self._config
        hooks = [each for each in cls._hooks.values() if each.mode not in ("serializer", "computed")]
        for each in reversed(hooks):
            if not each.fields and each.mode != "after":
                data = call(native.bind(each.function, cls), each.mode, data, Info(None, {}, config))
        if not all(key in PLAIN_CONFIG for key in config) or not native.known(data):
            self.__dict__.update({name: undecided(data) for name in cls.model_fields})
            return
        given, rest = set(), {**data}
        for name, field in cls.model_fields.items():
            by_name = [name] if config.get("populate_by_name") or config.get("validate_by_name") else []
            keys = [key for key in names_of(name, field) + by_name if key in data]
            if keys:
                given.add(name)
                value = rest.pop(keys[0], data[keys[0]])
            elif field.is_required():
                raise ValidationError(f"{name} is required")
            else:
                value = field.get_default(call_default_factory=True)
            if keys or field.__dict__.get("validate_default", config.get("validate_default")):
                steps = [(native.bind(each.function, cls), each.mode) for each in hooks if name in each.fields or "*" in each.fields]
                value = convert_field(field, value, Info(name, values, config), steps)
            values[name] = value
        if config.get("extra") == "forbid" and rest:
            raise ValidationError("there is an extra field")
        self.__dict__.update(values | rest if config.get("extra") == "allow" else values, _given=given)
        for name, private in cls._private.items():
            native.store(self, name, private.get_default(call_default_factory=True))
        self.model_post_init(None)
        for each in hooks:
            if not each.fields and each.mode == "after":
                call(each.function, "after", self, Info(None, values, config))

    def __hides__(cls, name: str) -> bool:
        return name in cls.model_fields

    def __setattr__(self, name: str, value: Value) -> None:
        if name in self.model_fields:
            self._given.add(name)
            if self._config.get("frozen") or self._config.get("validate_assignment"):
                value = native.undecided("what pydantic makes of an assignment", value)
        elif not name.startswith("_") and self._config.get("extra") != "allow" and not hasattr(type(self), name):
            raise ValueError(f"there is no field {name}")
        native.store(self, name, value)

    model_fields_set = property(lambda self: self._given)

    @classmethod
    def model_validate(cls: Value, obj: Value) -> Value:
        if native.known(obj) and isinstance(obj, (cls, dict)):
            return obj if isinstance(obj, cls) else cls(**obj)
        return native.undecided("what pydantic makes of a value", obj)

    parse_obj = model_validate

    @classmethod
    def model_json_schema(cls) -> Value:
        from _schema import Builder

        return Builder().root(cls)

    schema = model_json_schema

    def model_copy(self, *, update: Value = None, deep: bool = False) -> Value:
        made = deepcopy(self) if deep else copy(self)
        made.__dict__.update(update or {}, _given={*self._given, *(update or ())})
        return made

    copy = model_copy

    def __iter__(self) -> Iterator[Value]:
        return iter([(name, value) for name, value in self.__dict__.items() if not name.startswith("_")])

    def __eq__(self, other: Value) -> bool:
        return type(self) is type(other) and [*self] == [*other]

    def __key__(self) -> tuple[Value, ...]:
        return type(self), tuple(self)

    def __plain__(self) -> Value:
        return self.model_dump(by_alias=True)

    def model_dump(self, *, include: Value = None, exclude: Value = None, by_alias: bool = False, exclude_none: bool = False,
                   exclude_unset: bool = False) -> Value:
        def dump(value: Value) -> Value:
            if not native.known(value):
                return value
            if isinstance(value, BaseModel):
                return value.model_dump(by_alias=by_alias, exclude_none=exclude_none, exclude_unset=exclude_unset)
            if isinstance(value, dict):
                return {key: dump(each) for key, each in value.items()}
            return type(value)([dump(each) for each in value]) if type(value) in (list, tuple) else value

        if isinstance(include or exclude, dict) or any(each.mode in ("serializer", "computed") for each in self._hooks.values()):
            return native.undecided("how a model is serialized")
        dumped = {}
        for name, value in self:
            field = self.model_fields.get(name) or Field()
            left_out = field.exclude or exclude_none and value is None or exclude_unset and name not in self._given
            if not left_out and name not in (exclude or ()) and (include is None or name in include):
                dumped[by_alias and (field.serialization_alias or field.alias) or name] = dump(value)
        return dumped

    dict = model_dump


def create_model(model_name: str, /, *, __base__: Value = BaseModel, __doc__: Value = None, __config__: Value = None,
                 __module__: Value = None, **fields: Value) -> Value:
    namespace = {"__doc__": __doc__, "__annotations__": {}, "model_config": __config__ or {}}
    for name, definition in fields.items():
        if name.startswith("__"):
            return native.undecided(f"a model with {name}")
        if isinstance(definition, tuple):
            definition, namespace[name] = definition
        namespace["__annotations__"][name] = definition
    return type(model_name, __base__ if isinstance(__base__, tuple) else (__base__ or BaseModel,), namespace)


def validate_call(function: Value) -> Value:
    return wraps(function)(lambda *args, **kwargs: native.gap("start-up calls a function whose arguments pydantic converts"))
