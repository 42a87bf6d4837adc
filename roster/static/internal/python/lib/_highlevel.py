"""What the high-level servers of mcp and of fastmcp share."""

import native
from mcp.server import Part, Server, ignored
from native import Value

__exact__ = True


def _forwarded(name: str) -> Value:
    return property(lambda self: getattr(self._mcp_server, name), lambda self, value: setattr(self._mcp_server, name, value))


def is_named(tool: Value) -> bool:
    """Tell whether a tool can be stored under its name, and make a gap if not."""
    if not native.known(tool.name):
        native.gap("the name of a tool is not known", tool.name)
    elif tool.name == "<lambda>":
        raise ValueError("a lambda needs a name")
    return native.known(tool.name)


class HighLevel(Part):
    __server__ = True
    name, version, instructions = _forwarded("name"), _forwarded("version"), _forwarded("instructions")
    session_manager = _forwarded("session_manager")
    resource = prompt = custom_route = completion = staticmethod(ignored)
    add_resource = add_template = add_resource_fn = add_prompt = remove_prompt = native.nothing

    def _make_server(self, sdk: Value, name: str | None, version: Value, instructions: str | None, lifespan: Value) -> None:
        server = self._mcp_server = self._lowlevel_server = native.new(Server)
        server._sdk, server._owner = sdk, self
        server.__init__(name, version, instructions, lifespan=lifespan)
        native.belongs(self, server)
        self.settings = native.unread("logging").settings

    def _switched_off(self) -> list[Value]:
        return []

    def _serve(self, transport: str | None) -> None:
        if transport is None or transport == "stdio":
            native.wait(self.run_stdio_async())
        else:
            native.serve(self._mcp_server, "http")

    def run(self, transport: str | None = None, *args: Value, **options: Value) -> None:
        self._serve(transport)

    async def run_stdio_async(self, *args: Value, **options: Value) -> None:
        native.serve(self._mcp_server, "stdio")

    async def run_sse_async(self, *args: Value, **options: Value) -> None:
        native.serve(self._mcp_server, "http")

    run_streamable_http_async = run_http_async = run_sse_async

    def sse_app(self, *args: Value, **options: Value) -> Value:
        return self._mcp_server.streamable_http_app()

    streamable_http_app = http_app = sse_app
