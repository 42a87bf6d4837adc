"""A client on standard input and output, for servers that speak JSON-RPC without an SDK."""

import native
from native import Function, Iterator, Value

_HELLO = '{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"client","version":"1"}}'
_unsent = [
    '{"jsonrpc":"2.0","id":1,"method":"initialize","params":' + _HELLO + "}\n",
    '{"jsonrpc":"2.0","method":"notifications/initialized"}\n',
    '{"jsonrpc":"2.0","id":2,"method":"tools/list","params":{}}\n',
]


class Input:
    def __init__(self, convert: Function) -> None:
        self._convert = convert

    buffer = property(lambda self: Input(str.encode))

    def isatty(self) -> bool:
        return False

    def readline(self) -> Value:
        stdout.awaited = True
        return self._convert(_unsent.pop(0) if _unsent else "")

    def __iter__(self) -> Iterator[Value]:
        while _unsent:
            yield self.readline()


class Output:
    __fixed__ = True
    awaited = False
    # The latest JSON and the data behind it, whose strings still lead to their source.
    dumped = ("", None)
    isatty, flush = Input.isatty, native.nothing
    buffer = property(lambda self: self)

    def write(self, text: str) -> None:
        if self.awaited and native.known(text) and (text if isinstance(text, str) else text.decode()).strip() == self.dumped[0] != "":
            self._receive(self.dumped[1])

    def _receive(self, message: Value) -> None:
        from mcp.server import Server

        if message.get("id") == 1:
            self._greeting = message.get("result", {})
        if message.get("id") != 2 or "result" not in message:
            return
        server, info = native.new(Server), self._greeting.get("serverInfo", {})
        server._sdk = ""
        Server.__init__(server, info.get("name"), info.get("version"), self._greeting.get("instructions"))
        server._list_with(lambda request: message["result"]["tools"])
        if message["result"].get("nextCursor") is not None:
            native.gap("the listing has further pages, which are not asked for")
        native.serve(server, "stdio")


stdout, stderr = Output(), Output()
