"""The tools of fastmcp."""

import inspect
from copy import copy
from types import SimpleNamespace
from typing import Any

import _docstrings
import native
from _options import is_true
from _schema import Builder, as_field, is_record, mentions, wrapped
from _versions import version_of
from mcp import types
from native import Function, Schema, Self, Value

__exact__ = True

VERSION = version_of("fastmcp", (3,))
NotSet = ...
answering = []  # the context of the request that is being answered
settings = SimpleNamespace(
    decorator_mode=native.given_variable("FASTMCP_DECORATOR_MODE") or "function",
    include_fastmcp_meta=is_true(native.given_variable("FASTMCP_INCLUDE_FASTMCP_META") or "true"),
)
# A result that holds one of these has no schema.
_CONTENT = "Image Audio File ToolResult TextContent ImageContent AudioContent ResourceLink EmbeddedResource".split()


class Context:
    __fixed__ = True
    __others__ = None

    def __init__(self, fastmcp: Value) -> None:
        self.fastmcp, self._state = fastmcp, {}

    def __aenter__(self) -> Self:
        answering.append(self)
        return self

    def __aexit__(self, kind: Value, value: Value, traceback: Value) -> None:
        answering.pop()

    request_context = property(lambda self: self.fastmcp._mcp_server._context)
    transport = property(lambda self: "stdio" if self.fastmcp._mcp_server._transport != "http" else native.unknown("the transport"))
    lifespan_context = property(lambda self: self.request_context.lifespan_context)

    def set_state(self, key: Value, value: Value, *, serializable: bool = True) -> None:
        self._state[key] = value

    def get_state(self, key: Value) -> Value:
        return self._state.get(key)

    def enable_components(self, **criteria: Value) -> None:
        self.fastmcp.enable(**criteria)

    def disable_components(self, **criteria: Value) -> None:
        self.fastmcp.disable(**criteria)


class Depends:
    def __init__(self, *args: Value, **options: Value) -> None: ...


def _describe(fn: Value) -> Value:
    doc = inspect.getdoc(fn)
    return _docstrings.parse(doc) if VERSION >= (3, 2, 4) else (doc, {})


def _input_schema(fn: Value, parameters: Value, excluded: Value, described: dict[str, Value]) -> Value:
    if not native.bounded(parameters):
        return native.undecided("", *parameters)
    fields = {}
    for name, p in parameters.items():
        if p.kind in (p.VAR_POSITIONAL, p.VAR_KEYWORD) or name in excluded and p.default is p.empty:
            raise ValueError("a tool cannot take this parameter")
        if name in excluded or mentions(p.annotation, Context) or mentions(p.default, Depends):
            continue
        if p.kind == p.POSITIONAL_ONLY or native.known(p.default) and native.defines(p.default, "__aenter__"):
            return native.undecided("a parameter that a client may not be asked for")
        field = fields[name] = as_field(p, Any)
        texts = [each for each in field.metadata if native.known(each) and isinstance(each, str)]
        field.description = field.description or (texts[0] if texts and VERSION >= (2, 11) else described.get(name))
    if not all(name in parameters for name in excluded):
        raise ValueError("an excluded parameter does not exist")
    builder = _builder(False)
    schema = builder.finish(builder.object(fields, fn.__module__))
    return {**schema, "additionalProperties": False} if VERSION >= (3,) else schema


def _builder(output: Value) -> Value:
    return Builder(titles=VERSION < ((2, 13) if output else (2, 3, 4)), inline=VERSION >= (3,), output=output)


def _output_schema(fn: Value, annotation: Value) -> Value:
    if VERSION < (2, 10) or native.known(annotation) and annotation in (inspect.Parameter.empty, None, Any, ...):
        return None
    builder = _builder(True)
    schema = builder.root(annotation, fn.__module__)
    if not is_record(annotation) and any(name in _CONTENT for name in builder.references):
        return None if VERSION >= (2, 11) else schema
    if schema.get("type") == "object":
        return schema
    builder = _builder(True)
    return builder.finish({**builder.object(wrapped(annotation), fn.__module__), "x-fastmcp-wrap-result": True})


class Tool:
    __others__ = "from_tool run task_config serializer timeout return_type model_dump model_fields"
    name: str
    parameters: Schema
    output_schema = execution = None
    title = description = annotations = icons = meta = version = auth = _key = None
    enabled = True

    def __init__(self, /, **fields: Value) -> None:
        self._site = native.here()
        self.__dict__.update(fields)
        self.tags = set(fields.get("tags") or ())
        if native.known(self.annotations) and isinstance(self.annotations, dict):
            self.annotations = types.ToolAnnotations(**self.annotations)

    @property
    def key(self) -> Value:
        return f"tool:{self.name}@{self.version or ''}" if VERSION >= (3,) else self._key or self.name

    _listed_name = property(lambda self: self._key or self.name)

    @staticmethod
    def from_function(fn: Value, name: str | None = None, title: str | None = None, description: str | None = None, *,
                      exclude_args: Value = None, enabled: Value = None, metadata: Value = None, version: Value = None, icons: Value = None,
                      tags: Value = None, annotations: Value = None, output_schema: Value = NotSet, meta: Value = None, app: Value = None,
                      task: Value = None, auth: Value = None, timeout: Value = None, serializer: Value = None) -> Value:
        if metadata is not None:
            return Tool.from_function(fn, **metadata.__dict__)
        doc, described = _describe(fn)
        signature = inspect.signature(fn, eval_str=True)
        parameters = _input_schema(fn, signature.parameters, exclude_args or (), described)
        if native.known(output_schema) and output_schema is NotSet:
            output_schema = _output_schema(fn, signature.return_annotation)
        elif output_schema and output_schema.get("type") != "object":
            native.undecided("whether an output schema is accepted")
        if app is not None and app is not False:
            meta = {**(meta or {}), "ui": app}
        execution = {"taskSupport": "optional" if task is True else native.undecided("how a tool runs as a task")} if task else None
        name = name or (fn.__name__ if not native.known(fn) or hasattr(fn, "__name__") else type(fn).__name__)
        return FunctionTool(fn=fn, name=name, title=title, description=description or doc, parameters=parameters, tags=tags, auth=auth,
                            output_schema=output_schema or None, annotations=annotations, icons=icons, meta=meta, execution=execution,
                            enabled=enabled is not False, version=None if version is None else str(version))

    def model_copy(self, *, update: Value = None, key: Value = None) -> Value:
        made = copy(self)
        made.__dict__.update(update or {})
        made._key = key or self._key
        return made

    copy = model_copy

    def enable(self) -> None:
        self.enabled = True

    def disable(self) -> None:
        self.enabled = False

    def get_meta(self, include_fastmcp_meta: Value = None) -> Value:
        meta, key = {**(self.meta or {})}, "fastmcp" if VERSION >= (3,) else "_fastmcp"
        wanted = settings.include_fastmcp_meta if include_fastmcp_meta is None else include_fastmcp_meta
        if VERSION >= (3,) or VERSION >= (2, 11) and wanted:
            meta[key] = {**meta.get(key, {}), "tags": sorted(self.tags), **({"version": self.version} if self.version else {})}
        return meta or None

    def to_mcp_tool(self, *, include_fastmcp_meta: Value = None, **overrides: Value) -> Value:
        fields = {
            "name": self.name, "title": self.title or self.annotations and self.annotations.title, "description": self.description,
            "inputSchema": self.parameters, "outputSchema": self.output_schema, "annotations": self.annotations, "icons": self.icons,
            "execution": self.execution, "_meta": self.get_meta(include_fastmcp_meta),
        }
        return types.Tool(**{name: overrides.get(name, value) for name, value in fields.items()}, _site=self._site)


class FunctionTool(Tool): ...


class ToolMeta:
    def __init__(self, **options: Value) -> None:
        self.__dict__.update(options)


def as_tool(value: Value) -> Value:
    if not native.known(value) or isinstance(value, Tool):
        return value
    return Tool.from_function(value, metadata=getattr(value, "__fastmcp__", None))


def decorator(register: Function, name_or_fn: Value, options: dict[str, Value]) -> Value:
    """Call register with a function and its options, in whichever way they are given."""
    if name_or_fn is None:
        return lambda fn: decorator(register, fn, options)
    if isinstance(name_or_fn, str):
        return decorator(register, None, {**options, "name": name_or_fn})
    if native.known(name_or_fn) and not inspect.isroutine(name_or_fn):
        native.gap("the tool decorator is given something that is no function")
    return register(name_or_fn, options)


def mark(fn: Value, options: dict[str, Value]) -> Value:
    if settings.decorator_mode != "function":
        return Tool.from_function(fn, **options)
    native.store(getattr(fn, "__func__", fn), "__fastmcp__", ToolMeta(**options))
    return fn


def tool(name_or_fn: Value = None, **options: Value) -> Value:
    return decorator(mark, name_or_fn, options)
