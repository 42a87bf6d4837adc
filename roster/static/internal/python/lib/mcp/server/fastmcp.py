"""FastMCP of mcp 1, which version 2 calls MCPServer."""

import inspect
from copy import copy
from typing import Annotated, get_args, get_origin

import native
from _highlevel import HighLevel, is_named
from _schema import Builder, as_field, is_record, mentions, wrapped
from native import Function, Value

from mcp import types
from mcp.server import Part, call_lister
from mcp.types import VERSION

__exact__ = True
__submodules__ = "server tools base tool_manager exceptions utilities"

_SINCE = {"annotations": (1, 7), "title": (1, 10), "structured_output": (1, 10), "icons": (1, 15), "meta": (1, 19)}


class FastMCPError(Exception): ...
class ToolError(FastMCPError): ...
class InvalidSignature(Exception): ...


class Context:
    __fixed__ = True
    __others__ = None

    def __init__(self, *, request_context: Value = None, fastmcp: Value = None) -> None:
        self.request_context, self.fastmcp = request_context, fastmcp


class Resolve:
    def __init__(self, *args: Value, **options: Value) -> None: ...


def _input_schema(fn: Value, parameters: Value, context_kwarg: str | None) -> Value:
    if not native.bounded(parameters):
        return native.undecided("", *parameters)
    fields = {}
    for name, parameter in parameters.items():
        if name.startswith("_"):
            raise InvalidSignature("a parameter starts with an underscore")
        if context_kwarg is None and mentions(parameter.annotation, Context):
            context_kwarg = name
        if name != context_kwarg and not mentions(parameter.annotation, Resolve):
            field = fields[name] = as_field(parameter, str)
            if parameter.annotation is parameter.empty:
                field.title = field.title or name
    builder = Builder()
    return builder.finish({**builder.object(fields, fn.__module__), "title": fn.__name__ + "Arguments"})


def _output_schema(fn: Value, annotation: Value) -> Value:
    builder = Builder()
    kind = get_args(annotation)[0] if get_origin(annotation) is Annotated else annotation
    if native.qualified_name(kind).startswith("mcp."):
        unstructured = kind is annotation and native.qualified_name(kind).rpartition(".")[2] in ("CallToolResult", "Image", "Audio")
        return None if unstructured else builder.of(annotation, fn.__module__) | {"with": native.plain(get_args(annotation)[1:])}
    if not native.known(kind):
        return native.unknown("", kind)
    if is_record(kind):
        return builder.root(kind)
    if isinstance(kind, type) and kind not in (str, int, float, bool, bytes, type(None)):
        described = native.open_base(kind) or any(base.__annotations__ for base in kind.__mro__)
        return native.unknown(f"the schema of {kind.__name__}") if described else None
    if get_origin(kind) is dict and get_args(kind)[:1] == (str,) and not kind._typing:
        return builder.finish({**builder.of(kind, fn.__module__), "title": fn.__name__ + "DictOutput"})
    return builder.finish({**builder.object(wrapped(annotation), fn.__module__), "title": fn.__name__ + "Output"})


class Tool:
    __others__ = "fn_metadata is_async context_kwarg run model_dump model_fields"
    title = description = annotations = icons = meta = None
    output_schema = property(lambda self: self.__dict__.get("_output", native.unknown("the output of a tool that is put together")))

    def __init__(self, **fields: Value) -> None:
        self._site = native.here()
        self.__dict__.update(fields)

    @classmethod
    def from_function(cls, fn: Value, name: str | None = None, title: str | None = None, description: str | None = None,
                      context_kwarg: str | None = None, annotations: Value = None, icons: Value = None, meta: Value = None,
                      structured_output: Value = None) -> Value:
        signature, output = inspect.signature(fn, eval_str=True), None
        schema = _input_schema(fn, signature.parameters, context_kwarg)
        if not native.known(signature):
            output = signature
        elif structured_output is not False and signature.return_annotation is not signature.empty and VERSION >= (1, 10):
            output = _output_schema(fn, signature.return_annotation)
        if structured_output and output is None:
            raise InvalidSignature("the return type has no schema")
        if native.known(annotations) and isinstance(annotations, dict):
            annotations = types.ToolAnnotations(**annotations)
        return cls(fn=fn, name=name or fn.__name__, title=title, description=description or fn.__doc__ or "", parameters=schema,
                   annotations=annotations, icons=icons, meta=meta, _output=output)

    def model_copy(self, *, update: Value = None) -> Value:
        made = copy(self)
        made.__dict__.update(update or {})
        return made


class ToolManager(Part):
    _harmless = "warn_on_duplicate_tools"

    def __init__(self, warn_on_duplicate_tools: bool = True, *, tools: Value = None) -> None:
        self._tools = {tool.name: tool for tool in tools or ()}

    def get_tool(self, name: str) -> Value:
        return self._tools.get(name)

    def list_tools(self) -> list[Value]:
        return [*self._tools.values()]

    def add_tool(self, fn: Value, name: str | None = None, title: str | None = None, description: str | None = None,
                 annotations: Value = None, icons: Value = None, meta: Value = None, structured_output: Value = None) -> Value:
        for option, value in locals().items() if VERSION < (1, 19) else ():
            if VERSION < _SINCE.get(option, ()) and value is not None:
                native.gap(f"a tool is given {option}, which this version of mcp does not take")
        tool = Tool.from_function(fn, name, title, description, None, annotations, icons, meta, structured_output)
        return self._tools.setdefault(tool.name, tool) if is_named(tool) else tool

    if VERSION >= (1, 17):

        def remove_tool(self, name: str) -> None:
            if name not in self._tools:
                raise ToolError(f"Unknown tool: {name}")
            del self._tools[name]

    def call_tool(self, *args: Value, **options: Value) -> None:
        native.gap("start-up calls a tool")


class FastMCP(HighLevel):
    _harmless = """list_resources list_resource_templates list_prompts dependencies icons website_url _resource_manager
        _prompt_manager _custom_starlette_routes _token_verifier _auth_server_provider _session_manager _event_store"""

    def __init__(self, name: str | None = None, *args: Value, instructions: str | None = None, version: Value = None,
                 lifespan: Function | None = None, tools: Value = None, middleware: Value = None, extensions: Value = None,
                 **settings: Value) -> None:
        position = 2 if VERSION >= (2,) else 0
        instructions = args[position] if len(args) > position else instructions
        self._make_server("mcp", name or "FastMCP", version, instructions, lifespan)
        self._tool_manager = ToolManager(tools=tools)
        native.belongs(self._tool_manager, self._mcp_server)
        self._mcp_server.middleware += middleware or ()
        if VERSION >= (2,):
            self.middleware = self._mcp_server.middleware
        if extensions or tools and VERSION < (1, 9, 1):
            native.gap("the server is given tools or extensions in a way that is not understood")
        self._setup_handlers()

    def _setup_handlers(self) -> None:
        # Version 1 binds the method now, so replacing it later has no effect.
        bound = self.list_tools
        self._mcp_server._list_with(lambda request: call_lister(bound, request) if VERSION < (2,) else self.list_tools())

    async def list_tools(self) -> list[Value]:
        return [
            types.Tool(name=tool.name, title=tool.title, description=tool.description, inputSchema=tool.parameters,
                       outputSchema=tool.output_schema, annotations=tool.annotations, icons=tool.icons, _meta=tool.meta, _site=tool._site)
            for tool in self._tool_manager.list_tools()
        ]

    def get_context(self) -> "Context":
        return Context(request_context=self._mcp_server._context, fastmcp=self)

    def add_tool(self, fn: Value, name: str | None = None, title: str | None = None, description: str | None = None,
                 annotations: Value = None, icons: Value = None, meta: Value = None, structured_output: Value = None) -> None:
        self._tool_manager.add_tool(fn, name=name, title=title, description=description, annotations=annotations, icons=icons,
                                    meta=meta, structured_output=structured_output)

    if VERSION >= (1, 17):

        def remove_tool(self, name: str) -> None:
            self._tool_manager.remove_tool(name)

    def tool(self, name: str | None = None, title: str | None = None, description: str | None = None, annotations: Value = None,
             icons: Value = None, meta: Value = None, structured_output: Value = None) -> Function:
        if native.known(name) and callable(name):
            raise TypeError("the decorator must be called")

        def decorator(fn: Value) -> Value:
            self.add_tool(fn, name=name, title=title, description=description, annotations=annotations, icons=icons,
                          meta=meta, structured_output=structured_output)
            return fn

        return decorator

    call_tool = ToolManager.call_tool


MCPServer = FastMCP
