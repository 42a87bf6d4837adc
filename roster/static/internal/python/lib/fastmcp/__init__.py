"""The package fastmcp, from version 2."""

import re
from functools import partial

from _fastmcp_providers import *
from _fastmcp_tools import *
from _highlevel import HighLevel
from _runner import enter
from mcp.server import call_lister
from mcp.types import ListToolsRequest

__exact__ = True
__submodules__ = "server tools middleware exceptions dependencies context providers transforms utilities function_tool"

CurrentContext = CurrentFastMCP = CurrentRequest = CurrentHeaders = CurrentAccessToken = Progress = TokenClaim = Depends
CurrentDocket = CurrentWorker = Shared = Depends
__version__ = ".".join(map(str, INSTALLED)) if INSTALLED else native.unknown("the version of fastmcp")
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

    def __init__(self, method, message, fastmcp_context):
        self.method, self.message, self.fastmcp_context = method, message, fastmcp_context


class Middleware:
    def __init__(self, *args, **options): ...

    async def __call__(self, context, call_next):
        handler = partial(self.on_list_tools if context.method == "tools/list" else self.on_initialize, call_next=call_next)
        return await self.on_message(context, partial(self.on_request, call_next=handler))

    async def on_message(self, context, call_next):
        return await call_next(context)

    on_request = on_initialize = on_list_tools = on_message


# These leave a listing as it is.
LoggingMiddleware = StructuredLoggingMiddleware = TimingMiddleware = DetailedTimingMiddleware = Middleware
ErrorHandlingMiddleware = RetryMiddleware = RateLimitingMiddleware = SlidingWindowRateLimitingMiddleware = Middleware
ResponseCachingMiddleware = ResponseLimitingMiddleware = PingMiddleware = Middleware


def _unread_middleware(middleware, call_next, context):
    return in_doubt(native.wait(call_next(context)), "the server has middleware that was not read", middleware)


class Lifespan:
    def __init__(self, *functions):
        self._functions = functions

    def __or__(self, other):
        return Lifespan(*self._functions, other)

    def __call__(self, server):
        return {key: value for function in self._functions for key, value in (enter(function(server)) or {}).items()}


lifespan = Lifespan


def get_context():
    if not answering:
        raise RuntimeError("no request is being handled")
    return answering[-1]


def _over_http():
    return answering and answering[-1].fastmcp._mcp_server._transport == "http"


def get_http_request():
    if not _over_http():
        raise RuntimeError("no HTTP request is being handled")
    return native.unknown("the client's HTTP request")


def get_http_headers(*args, **options):
    return native.unknown("the client's HTTP headers") if _over_http() else {}


def get_access_token():
    return native.unknown("the client's token") if _over_http() else None


class FastMCP(HighLevel, Provider):
    _harmless = """list_resources list_resource_templates get_resources get_resource_templates get_prompts list_prompts dependencies icons website_url
        _resource_manager _prompt_manager _additional_http_routes _mask_error_details"""

    def __init__(self, name=None, instructions=None, *, version=None, lifespan=None, tools=None, auth=None, middleware=None,
                 providers=None, transforms=None, tool_transformations=None, include_tags=None, exclude_tags=None, on_duplicate=None,
                 on_duplicate_tools=None, include_fastmcp_meta=None, **options):
        Provider.__init__(self)
        self._make_server("fastmcp", name, version, instructions, lifespan)
        for option, value in options.items():
            if option not in _UNLISTED and value is not None:
                native.gap(f"the server is given {option}, which is not understood")
        local = LocalProvider(on_duplicate or on_duplicate_tools)
        native.belongs(local, self._mcp_server)
        self._local, self.providers = local, []
        if INSTALLED is None or VERSION >= (3,):
            self.local_provider = self._local_provider = local
        if INSTALLED is None or VERSION < (3,):
            self._tool_manager = local
        self.auth, self.middleware, self._mounted = auth, [*(middleware or ())], []
        self.include_tags, self.exclude_tags, self.include_fastmcp_meta = include_tags, exclude_tags, include_fastmcp_meta
        self._transforms += transforms or ()
        if tool_transformations:
            self.add_transform(ToolTransform(tool_transformations))
        for provider in providers or ():
            self.add_provider(provider)
        self._mcp_server.lifespan = self._open
        self._lifespan = lifespan
        for each in tools or ():
            self.add_tool(as_tool(each))
        self._setup_handlers()

    def _open(self, server):
        for child in self._mounted:
            child._open(child)
        return {} if self._lifespan is None else enter(self._lifespan(self))

    def _setup_handlers(self):
        if INSTALLED is None and type(self)._mcp_list_tools is not FastMCP._mcp_list_tools:
            native.gap("the server overrides a method that only some versions of fastmcp call")
        method = self._list_tools_mcp if VERSION >= (2, 13) else self._mcp_list_tools

        def handler(request):
            answering.append(Context(self))
            if VERSION >= (2, 13):
                self._through_middleware("initialize", native.unknown("the client's request"), native.nothing)
            return call_lister(method, request)

        self._mcp_server._list_with(handler)

    def _through_middleware(self, method, message, last):
        async def chain(context):
            return last()

        for middleware in reversed(self.middleware):
            if native.known(middleware):
                chain = partial(middleware, call_next=chain)
            elif method == "tools/list":
                chain = partial(_unread_middleware, middleware, chain)
        return native.wait(chain(MiddlewareContext(method, message, answering[-1] if answering else Context(self))))

    def _list_tools_mcp(self, request=None):
        tools = {}
        for each in self._served():
            tools.setdefault(each._listed_name, []).append(each)
        chosen = {name: _highest(all) if VERSION >= (3,) else all[-1] for name, all in tools.items()}
        return [each.to_mcp_tool(name=name, include_fastmcp_meta=self.include_fastmcp_meta) for name, each in chosen.items()]

    _mcp_list_tools = _list_tools_mcp

    def _served(self):
        """Return what a client, or a server that mounts this one, is given."""
        if VERSION >= (3,):
            return native.wait(self.list_tools())
        return native.wait(self._list_tools() if VERSION < (2, 13) else self._list_tools_middleware())

    def _list_tools_middleware(self):
        return self._through_middleware("tools/list", ListToolsRequest(), lambda: native.wait(self._list_tools(None)))

    def _list_tools(self, *context):
        if VERSION >= (3,):
            return self._collect()
        if context:
            return self._visible(self._transformed(self._collect()))
        if VERSION < (2, 9):
            return self._visible(native.wait(self.get_tools()).values())
        return self._through_middleware("tools/list", ListToolsRequest(), lambda: FastMCP._list_tools(self, None))

    async def list_tools(self, *, run_middleware=True):
        if run_middleware:
            return self._through_middleware("tools/list", ListToolsRequest(), lambda: native.wait(self.list_tools(run_middleware=False)))
        return self._visible(self._transformed(await self._list_tools() if VERSION >= (3,) else self._collect()))

    def _collect(self):
        own, others = self._local._everything(), [each for provider in self.providers for each in provider._everything()]
        return [*own, *others] if VERSION >= (2, 13) else [*others, *own]

    def _visible(self, tools):
        return [each for each in tools if self._should_enable_component(each)]

    def _should_enable_component(self, component):
        if not component.enabled:
            return False
        if component.auth is not None and _over_http():
            return native.unknown("whether the client may use a tool")
        if VERSION >= (3, 2) and component.meta and "ui" in component.meta:
            return native.unknown("whether a tool is only for an app")
        if INSTALLED is not None and VERSION >= (3,):
            return True
        if self.exclude_tags and any(tag in component.tags for tag in self.exclude_tags):
            return False
        return self.include_tags is None or any(tag in component.tags for tag in self.include_tags)

    def _switched_off(self):
        tools = self._transformed(self._local._everything())
        return [each.to_mcp_tool(name=each._listed_name) for each in tools if not self._should_enable_component(each)]

    def _get_tools(self):
        return {each._listed_name: each for each in self._transformed(self._collect())}

    if INSTALLED is None or VERSION < (3,):
        get_tools = _get_tools

    def get_tool(self, name, version=None):
        found = self._get_tools().get(name)
        if found is None and VERSION < (3,):
            raise NotFoundError(name)
        return found

    def add_tool(self, tool, **options):
        return self._local.add_tool(tool, **options)

    def remove_tool(self, name, version=None):
        try:
            self._local.remove_tool(name, version)
        except KeyError:
            raise NotFoundError(name) from None

    def tool(self, name_or_fn=None, **options):
        if VERSION >= (3,):
            return self._local.tool(name_or_fn, **options)

        def register(fn, options):
            made = Tool.from_function(fn, **options)
            self.add_tool(made)
            return made if VERSION >= (2, 7) else fn

        return decorator(register, name_or_fn, options)

    def add_middleware(self, middleware):
        self.middleware.append(middleware)

    def add_tool_transformation(self, tool_name, transformation):
        self.add_transform(ToolTransform({tool_name: transformation}))

    def add_provider(self, provider, *, namespace=""):
        if not native.known(provider):
            native.gap("the server has a provider that was not read", provider)
        elif isinstance(provider, FastMCP):
            self.mount(provider, namespace)
        else:
            self.providers.append(provider.wrap_transform(Namespace(namespace)))

    def mount(self, server=None, namespace=None, as_proxy=None, tool_names=None, prefix=None, tool_separator=None):
        server, prefix = _server_and_prefix(server, namespace or prefix, tool_separator)
        if not native.known(server):
            return native.gap("a server is mounted that is not known", server)
        self._mounted.append(server)
        native.absorb(server)
        self.providers.append(Wrapped(server._served, Namespace(prefix, tool_names)))

    async def import_server(self, server=None, prefix=None, tool_separator=None):
        server, prefix = _server_and_prefix(server, prefix, tool_separator)
        if not native.known(server):
            return native.gap("a server is imported that is not known", server)
        native.absorb(server)
        for each in Namespace(prefix).list_tools(server._served() if VERSION >= (3,) else server._get_tools().values()):
            self._local.add_tool(each)

    async def run_async(self, transport=None, *args, **options):
        self._serve(transport or VERSION >= (3,) and native.given_variable("FASTMCP_TRANSPORT") or None)

    def run(self, transport=None, show_banner=None, **options):
        native.wait(self.run_async(transport, **options))

    @classmethod
    def from_openapi(cls, *args, name=None, **options):
        return cls._at_run_time(name, "tools are made from an API at run time")

    from_fastapi = from_openapi

    @classmethod
    def as_proxy(cls, backend, *, name=None, **options):
        if not (native.known(backend) and isinstance(backend, FastMCP)):
            return cls._at_run_time(name, "tools come from a server that this one relays")
        proxy = cls(name)
        proxy.mount(backend)
        return proxy

    from_client = as_proxy

    @classmethod
    def _at_run_time(cls, name, reason):
        server = cls(name)
        server.providers.append(Wrapped(lambda: native.gap(reason) or [], Transform()))
        return server


create_proxy = FastMCP.as_proxy


def _highest(tools):
    """Return the one of a name's tools that version 3 lists."""
    versions = [tool.version for tool in tools if tool.version]
    if not versions:
        return tools[0]
    if len(versions) < len(tools) or not all(re.fullmatch(r"\d+(\.\d+)*", version) for version in versions):
        native.gap("it is not known how the versions of a tool are ordered")
        return tools[0]
    ranked = sorted(tools, key=lambda tool: [int(number) for number in tool.version.split(".")], reverse=True)
    meta = ranked[0].get_meta()
    meta["fastmcp"]["versions"] = [tool.version for tool in ranked]
    return ranked[0].model_copy(update={"meta": meta})


def _server_and_prefix(server, prefix, separator):
    if not native.known(prefix) and native.known(server) and isinstance(server, FastMCP):
        return prefix, None
    if separator not in (None, "_"):
        native.gap("a server is mounted with a separator that only some versions of fastmcp use")
    # Before version 2.9 the prefix came first.
    return (prefix, server) if native.known(server) and isinstance(server, str) else (server, prefix)
