"""The package mcp, in versions 1 and 2."""

from mcp.server import stdio_server
from mcp.types import *

__submodules__ = "shared exceptions context"


class McpError(Exception): ...


MCPError = McpError
