"""The low-level server, on which the others are built, and its transports."""

import inspect
from contextlib import nullcontext

import native
from _runner import enter
from native import Function, Value

from mcp.types import VERSION, ListToolsRequest, ListToolsResult, PaginatedRequestParams, ServerResult, Tool

__exact__ = True
__submodules__ = "lowlevel server stdio sse streamable_http_manager streamable_http models"

_MAX_PAGES = 200
# A listing passes through these methods of the real servers, which the models lack.
_HOOKS = ["_handle_message", "_handle_request", "_handle_list_tools", "_apply_middleware", "_run_middleware"]


def ignored(*args: Value, **kwargs: Value) -> Value:
    """Stand for a decorator, bare or called, of something that is no tool."""
    if len(args) == 1 and native.known(args[0]) and callable(args[0]):
        return args[0]
    return lambda function: function


def call_lister(function: Function, request: Value) -> Value:
    """Call a function that lists tools, with the request if it asks for that."""
    parameters = () if native.is_model(function) else inspect.signature(function, eval_str=True).parameters.values()
    return function(request) if any(p.annotation is ListToolsRequest and p.default is p.empty for p in parameters) else function()


class Part:
    """Something that holds a server's tools, so that no use of it may go unnoticed."""

    _harmless = ""

    def __unmodelled__(self, name: str) -> Value:
        if name in self._harmless.split():
            return native.unread("logging").part
        if not name.startswith("__"):
            native.gap(f"start-up uses the server's {name}, which is not understood")
        return native.unknown(f"the server's {name}")


class RequestContext:
    __fixed__ = True
    __others__ = None
    request = meta = None

    def __init__(self, lifespan_context: Value) -> None:
        self.lifespan_context = lifespan_context


class NotificationOptions:
    def __init__(self, *args: Value, **options: Value) -> None: ...


class InitializationOptions:
    def __init__(self, server_name: Value = None, server_version: Value = None, instructions: str | None = None, **options: Value) -> None:
        self.server_name, self.server_version, self.instructions = server_name, server_version, instructions


class _Handlers(dict):
    def __missing__(self, request: Value) -> Value:
        return native.unknown("a handler of another request")


class Server(Part):
    __server__ = True
    _harmless = "get_capabilities experimental notification_options add_notification_handler extensions _tool_cache"
    _sdk, _owner, _context, _transport = "mcp", None, None, None

    def __init__(self, name: str, version: Value = None, instructions: str | None = None, *args: Value, lifespan: Function | None = None,
                 on_list_tools: Value = None, **others: Value) -> None:
        native.new_server(self, self._sdk)
        self.name, self.version, self.instructions, self.lifespan = name, version, instructions, lifespan
        self.request_handlers, self.notification_handlers, self.middleware = _Handlers(), {}, []
        if on_list_tools is not None:
            self.add_request_handler("tools/list", None, on_list_tools)

    list_prompts = get_prompt = list_resources = list_resource_templates = read_resource = call_tool = staticmethod(ignored)
    set_logging_level = subscribe_resource = unsubscribe_resource = progress_notification = completion = staticmethod(ignored)

    def _list_with(self, function: Function) -> None:
        async def handler(request: Value) -> Value:
            result = await function(request)
            whole = native.known(result) and isinstance(result, ListToolsResult)
            return ServerResult(result if whole else ListToolsResult(tools=result))

        self.request_handlers[ListToolsRequest] = handler

    def _decorator(self, function: Function) -> Value:
        self._list_with(lambda request: call_lister(function, request))
        return function

    if VERSION < (2,):

        def list_tools(self) -> Value:
            return self._decorator

    if VERSION >= (2,):

        def add_request_handler(self, method: Value, params_type: Value, handler: Function) -> None:
            if method == "tools/list":
                self.request_handlers[ListToolsRequest] = lambda request: handler(self._context, request.params)

    @property
    def request_context(self) -> Value:
        if self._context is None:
            raise LookupError("no request is being handled")
        return self._context

    def create_initialization_options(self, *args: Value, **options: Value) -> "InitializationOptions":
        return InitializationOptions(self.name, self.version, self.instructions)

    async def run(self, read_stream: Value, write_stream: Value, initialization_options: Value = None, *args: Value,
                  **options: Value) -> None:
        if native.known(initialization_options) and initialization_options is not None:
            given = initialization_options
            self.name, self.version, self.instructions = given.server_name, given.server_version, given.instructions
        native.serve(self, "stdio" if native.known(read_stream) else "http")

    def streamable_http_app(self, *args: Value, **options: Value) -> Value:
        native.mount(self)
        return native.unknown("a web application")

    session_manager = property(lambda self: StreamableHTTPSessionManager(self))

    def _open(self, transport: str) -> None:
        self._transport = transport
        self._context = RequestContext({} if self.lifespan is None else enter(self.lifespan(self._owner or self)))

    def _declare(self) -> Value:
        hooks = [name for name in _HOOKS for server in (self, self._owner) if hasattr(server, name)]
        if self.middleware or hooks:
            native.gap(f"the server has {hooks[0] if hooks else 'middleware'} of its own, which is not understood")
            if native.unknown("what that does to the listing"):
                return
        handler: Value = self.request_handlers.get(ListToolsRequest)
        params = None
        for page in range(_MAX_PAGES if handler is not None else 0):
            result: Value = native.wait(handler(ListToolsRequest(params=params)))
            if not native.known(result):
                return native.gap("the answer to tools/list is not known", result)
            result = ListToolsResult(**result) if isinstance(result, dict) else getattr(result, "root", result)
            for tool in result.tools:
                self._declare_tool(Tool(**tool) if native.known(tool) and isinstance(tool, dict) else tool)
            if result.nextCursor is None:
                break
            params = PaginatedRequestParams(cursor=result.nextCursor)
            if not native.known(params.cursor) or page == _MAX_PAGES - 1:
                return native.gap("it is not known where the pages of the listing end", params.cursor)
        for tool in self._owner._switched_off() if self._owner else ():
            self._declare_tool(tool, "the server enables it")

    def _declare_tool(self, tool: Value, off: Value = None) -> Value:
        site = getattr(tool, "_site", None) if native.known(tool) else None
        fields = native.plain(tool)
        if not native.known(fields):
            return native.gap("a tool that is listed is not known", fields)
        parts = [fields.pop(name, None) for name in ("name", "title", "description", "inputSchema", "annotations")]
        native.declare(self, site, *parts, fields, off)


def stdio_server(*args: Value, **options: Value) -> Value:
    return nullcontext((object(), object()))


class SseServerTransport:
    __others__ = "connect_sse handle_post_message"

    def __init__(self, *args: Value, **options: Value) -> None: ...


class StreamableHTTPSessionManager:
    __fixed__ = True
    __others__ = "handle_request"

    def __init__(self, app: Value, *args: Value, **options: Value) -> None:
        self.app = app

    def run(self) -> Value:
        native.mount(self.app)
        return nullcontext()


def __getattr__(name: str) -> Value:
    import mcp.server.fastmcp as high

    if name in ("FastMCP", "MCPServer"):
        return high.FastMCP
    if name in ("fastmcp", "mcpserver"):
        return high
    if name in __submodules__.split():
        return native.import_module("mcp.server")
    return getattr(native.unread("mcp.server"), name)
