"""The package fastmcp, from version 2."""

from functools import partial

import native
from _fastmcp_providers import *
from _fastmcp_tools import *
from _highlevel import HighLevel
from _runner import enter
from mcp.server import call_lister
from mcp.types import ListToolsRequest
from native import Function, Value

__exact__ = True
__submodules__ = "server tools middleware exceptions dependencies context providers transforms utilities function_tool"

CurrentContext = CurrentFastMCP = CurrentRequest = CurrentHeaders = CurrentAccessToken = Progress = TokenClaim = Depends
CurrentDocket = CurrentWorker = Shared = Depends
__version__ = native.installed("fastmcp") or native.unknown("the version of fastmcp")
# The options of a server that have no part in its listing.
_UNLISTED = """website_url icons mask_error_details strict_input_validation list_page_size session_state_store sampling_handler
    sampling_handler_behavior client_log_level experimental_capabilities tool_serializer on_duplicate_resources on_duplicate_prompts
    dependencies resource_prefix_format log_level debug host port sse_path message_path streamable_http_path json_response
    stateless_http""".split()


class FastMCPError(Exception): ...
class ToolError(FastMCPError): ...


class MiddlewareContext:
    __others__ = "timestamp copy"
    source, type = "client", "request"

    def __init__(self, method: Value, message: Value, fastmcp_context: Value) -> None:
        self.method, self.message, self.fastmcp_context = method, message, fastmcp_context


class Middleware:
    def __init__(self, *args: Value, **options: Value) -> None: ...

    async def __call__(self, context: Value, call_next: Function) -> Value:
        handler = partial(self.on_list_tools if context.method == "tools/list" else self.on_initialize, call_next=call_next)
        return await self.on_message(context, partial(self.on_request, call_next=handler))

    async def on_message(self, context: Value, call_next: Function) -> Value:
        return await call_next(context)

    on_request = on_initialize = on_list_tools = on_message


# These leave a listing as it is.
LoggingMiddleware = StructuredLoggingMiddleware = TimingMiddleware = DetailedTimingMiddleware = Middleware
ErrorHandlingMiddleware = RetryMiddleware = RateLimitingMiddleware = SlidingWindowRateLimitingMiddleware = Middleware
ResponseCachingMiddleware = ResponseLimitingMiddleware = PingMiddleware = Middleware


def _unread_middleware(middleware: Value, call_next: Function, context: Value) -> Value:
    return in_doubt(native.wait(call_next(context)), "the server has middleware that was not read", middleware)


class Lifespan:
    def __init__(self, *functions: Value) -> None:
        self._functions = functions

    def __or__(self, other: Value) -> "Lifespan":
        return Lifespan(*self._functions, other)

    def __call__(self, server: Value) -> dict[Value, Value]:
        return {key: value for function in self._functions for key, value in (enter(function(server)) or {}).items()}


lifespan = Lifespan


def get_context() -> Value:
    if not answering:
        raise RuntimeError("no request is being handled")
    return answering[-1]


def _over_http() -> Value:
    return answering and answering[-1].fastmcp._mcp_server._transport == "http"


def get_http_request() -> Value:
    if not _over_http():
        raise RuntimeError("no HTTP request is being handled")
    return native.unknown("the client's HTTP request")


def get_http_headers(*args: Value, **options: Value) -> dict[Value, Value]:
    return native.unknown("the client's HTTP headers") if _over_http() else {}


def get_access_token() -> Value:
    return native.unknown("the client's token") if _over_http() else None


class FastMCP(HighLevel, Provider):
    _harmless = """list_resources list_resource_templates get_resources get_resource_templates get_prompts list_prompts dependencies
        icons website_url _resource_manager _prompt_manager _additional_http_routes _mask_error_details"""

    def __init__(self, name: str | None = None, instructions: str | None = None, *, version: Value = None, lifespan: Function | None = None,
                 tools: Value = None, auth: Value = None, middleware: Value = None, providers: Value = None, transforms: Value = None,
                 include_tags: Value = None, exclude_tags: Value = None, on_duplicate: Value = None,
                 on_duplicate_tools: Value = None, include_fastmcp_meta: Value = None, **options: Value) -> None:
        Provider.__init__(self)
        self._make_server("fastmcp", name, version, instructions, lifespan)
        for option, value in options.items():
            if option not in _UNLISTED and value is not None:
                native.gap(f"the server is given {option}, which is not understood")
        local = LocalProvider(on_duplicate or on_duplicate_tools)
        native.belongs(local, self._mcp_server)
        self._local, self.providers = local, []
        if VERSION >= (3,):
            self.local_provider = self._local_provider = local
        else:
            self._tool_manager = local
        self.auth, self.middleware, self._mounted = auth, [*(middleware or ())], []
        self.include_tags, self.exclude_tags, self.include_fastmcp_meta = include_tags, exclude_tags, include_fastmcp_meta
        self._transforms += transforms or ()
        for provider in providers or ():
            self.add_provider(provider)
        self._mcp_server.lifespan = self._open
        self._lifespan = lifespan
        for each in tools or ():
            self.add_tool(as_tool(each))
        self._setup_handlers()

    def _open(self, server: Value) -> Value:
        for child in self._mounted:
            child._open(child)
        return {} if self._lifespan is None else enter(self._lifespan(self))

    def _setup_handlers(self) -> None:
        method = self._list_tools_mcp if VERSION >= (2, 13) else self._mcp_list_tools

        def handler(request: Value) -> Value:
            answering.append(Context(self))
            if VERSION >= (2, 13):
                self._through_middleware("initialize", native.unknown("the client's request"), native.nothing)
            return call_lister(method, request)

        self._mcp_server._list_with(handler)

    def _through_middleware(self, method: Value, message: Value, last: Function) -> Value:
        async def chain(context: Value) -> Value:
            return last()

        for middleware in reversed(self.middleware):
            if native.known(middleware):
                chain = partial(middleware, call_next=chain)
            elif method == "tools/list":
                chain = partial(_unread_middleware, middleware, chain)
        return native.wait(chain(MiddlewareContext(method, message, answering[-1] if answering else Context(self))))

    def _list_tools_mcp(self, request: Value = None) -> list[Value]:
        chosen = {}
        for each in self._served():
            if VERSION < (3,) or each._listed_name not in chosen:
                chosen[each._listed_name] = each
            if each.version:
                native.gap("a tool has versions, of which the SDK lists one")
        return [each.to_mcp_tool(name=name, include_fastmcp_meta=self.include_fastmcp_meta) for name, each in chosen.items()]

    _mcp_list_tools = _list_tools_mcp

    def _served(self) -> Value:
        """Return what a client, or a server that mounts this one, is given."""
        if VERSION >= (3,):
            return native.wait(self.list_tools())
        return native.wait(self._list_tools() if VERSION < (2, 13) else self._list_tools_middleware())

    def _list_tools_middleware(self) -> Value:
        return self._through_middleware("tools/list", ListToolsRequest(), lambda: native.wait(self._list_tools(None)))

    def _list_tools(self, *context: Value) -> Value:
        if VERSION >= (3,):
            return self._collect()
        if context:
            return self._visible(self._transformed(self._collect()))
        if VERSION < (2, 9):
            return self._visible(native.wait(self.get_tools()).values())
        return self._through_middleware("tools/list", ListToolsRequest(), lambda: FastMCP._list_tools(self, None))

    async def list_tools(self, *, run_middleware: bool = True) -> Value:
        if run_middleware:
            return self._through_middleware("tools/list", ListToolsRequest(), lambda: native.wait(self.list_tools(run_middleware=False)))
        return self._visible(self._transformed(await self._list_tools() if VERSION >= (3,) else self._collect()))

    def _collect(self) -> list[Value]:
        own, others = self._local._everything(), [each for provider in self.providers for each in provider._everything()]
        return [*own, *others] if VERSION >= (2, 13) else [*others, *own]

    def _visible(self, tools: Value) -> list[Value]:
        return [each for each in tools if self._should_enable_component(each)]

    def _should_enable_component(self, component: Value) -> bool:
        if not component.enabled:
            return False
        if component.auth is not None and _over_http():
            return native.unknown("whether the client may use a tool")
        if VERSION >= (3, 2) and component.meta and "ui" in component.meta:
            return native.unknown("whether a tool is only for an app")
        if VERSION >= (3,):
            return True
        if self.exclude_tags and any(tag in component.tags for tag in native.members(self.exclude_tags)):
            return False
        return self.include_tags is None or any(tag in component.tags for tag in native.members(self.include_tags))

    def _switched_off(self) -> list[Value]:
        tools = self._transformed(self._local._everything())
        return [each.to_mcp_tool(name=each._listed_name) for each in tools if not self._should_enable_component(each)]

    def _get_tools(self) -> dict[Value, Value]:
        return {each._listed_name: each for each in self._transformed(self._collect())}

    if VERSION < (3,):
        get_tools = _get_tools

    def get_tool(self, name: str, version: Value = None) -> Value:
        found = self._get_tools().get(name)
        if found is None and VERSION < (3,):
            raise NotFoundError(name)
        return found

    def add_tool(self, tool: Value, **options: Value) -> Value:
        return self._local.add_tool(tool, **options)

    def remove_tool(self, name: str, version: Value = None) -> None:
        try:
            self._local.remove_tool(name, version)
        except KeyError:
            raise NotFoundError(name) from None

    def tool(self, name_or_fn: Value = None, **options: Value) -> Value:
        if VERSION >= (3,):
            return self._local.tool(name_or_fn, **options)

        def register(fn: Value, options: dict[str, Value]) -> Value:
            made = Tool.from_function(fn, **options)
            self.add_tool(made)
            return made if VERSION >= (2, 7) else fn

        return decorator(register, name_or_fn, options)

    def add_middleware(self, middleware: Value) -> None:
        self.middleware.append(middleware)

    def add_provider(self, provider: Value, *, namespace: Value = "") -> None:
        if not native.known(provider):
            native.gap("the server has a provider that was not read", provider)
        elif isinstance(provider, FastMCP):
            self.mount(provider, namespace)
        else:
            self.providers.append(provider.wrap_transform(Namespace(namespace)))

    def mount(self, server: Value = None, namespace: Value = None, as_proxy: Value = None, tool_names: Value = None,
              prefix: str | None = None, tool_separator: str | None = None) -> Value:
        server, prefix = _server_and_prefix(server, namespace or prefix, tool_separator)
        if not native.known(server):
            return native.gap("a server is mounted that is not known", server)
        self._mounted.append(server)
        native.absorb(server)
        self.providers.append(Wrapped(server._served, Namespace(prefix, tool_names)))

    async def import_server(self, server: Value = None, prefix: str | None = None, tool_separator: str | None = None) -> Value:
        server, prefix = _server_and_prefix(server, prefix, tool_separator)
        if not native.known(server):
            return native.gap("a server is imported that is not known", server)
        native.absorb(server)
        for each in Namespace(prefix).list_tools(server._served() if VERSION >= (3,) else server._get_tools().values()):
            self._local.add_tool(each)

    async def run_async(self, transport: str | None = None, *args: Value, **options: Value) -> None:
        self._serve(transport or VERSION >= (3,) and native.given_variable("FASTMCP_TRANSPORT") or None)

    def run(self, transport: str | None = None, show_banner: Value = None, **options: Value) -> None:
        native.wait(self.run_async(transport, **options))

    @classmethod
    def from_openapi(cls, *args: Value, name: str | None = None, **options: Value) -> Value:
        return cls._at_run_time(name, "tools are made from an API at run time")

    from_fastapi = from_openapi

    @classmethod
    def as_proxy(cls, backend: Value, *, name: str | None = None, **options: Value) -> Value:
        return cls._at_run_time(name, "tools come from a server that this one relays")

    from_client = as_proxy

    @classmethod
    def _at_run_time(cls, name: str | None, reason: str) -> Value:
        server = cls(name)
        server.providers.append(Wrapped(lambda: native.gap(reason) or [], Transform()))
        return server


create_proxy = FastMCP.as_proxy


def _server_and_prefix(server: Value, prefix: Value, separator: str | None) -> tuple[Value, ...]:
    if not native.known(prefix) and native.known(server) and isinstance(server, FastMCP):
        return prefix, None
    if separator not in (None, "_"):
        native.gap("a server is mounted with a separator that only some versions of fastmcp use")
    # Before version 2.9 the prefix came first.
    return (prefix, server) if native.known(server) and isinstance(server, str) else (server, prefix)
