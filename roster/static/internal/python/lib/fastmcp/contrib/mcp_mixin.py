from fastmcp import Tool
from mcp.server import ignored

__exact__ = True

mcp_resource = mcp_prompt = ignored


def mcp_tool(name=None, **options):
    def decorator(function):
        function._mcp_tool_registration = {"name": name or function.__name__, **options}
        return function

    return decorator


class MCPMixin:
    register_resources = register_prompts = native.nothing

    def register_tools(self, mcp_server, prefix=None, separator="_"):
        for attribute in dir(self):
            options = getattr(getattr(self, attribute), "_mcp_tool_registration", None)
            if options is not None:
                name = f"{prefix}{separator}{options['name']}" if prefix else options["name"]
                mcp_server.add_tool(Tool.from_function(getattr(self, attribute), **{**options, "name": name}))

    def register_all(self, mcp_server, prefix=None, tool_separator="_", **others):
        self.register_tools(mcp_server, prefix, tool_separator)
