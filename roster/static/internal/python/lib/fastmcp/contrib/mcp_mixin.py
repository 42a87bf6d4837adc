import native
from fastmcp import Tool
from mcp.server import ignored
from native import Function, Value

__exact__ = True

mcp_resource = mcp_prompt = ignored


def mcp_tool(name: str | None = None, **options: Value) -> Function:
    def decorator(function: Value) -> Value:
        function._mcp_tool_registration = {"name": name or function.__name__, **options}
        return function

    return decorator


class MCPMixin:
    register_resources = register_prompts = native.nothing

    def register_tools(self, mcp_server: Value, prefix: str | None = None, separator: str = "_") -> None:
        for attribute in dir(self):
            options = getattr(getattr(self, attribute), "_mcp_tool_registration", None)
            if options is not None:
                name = f"{prefix}{separator}{options['name']}" if prefix else options["name"]
                mcp_server.add_tool(Tool.from_function(getattr(self, attribute), **{**options, "name": name}))

    def register_all(self, mcp_server: Value, prefix: str | None = None, tool_separator: str = "_", **others: Value) -> None:
        self.register_tools(mcp_server, prefix, tool_separator)
