"""Where the tools of a fastmcp server come from, and what changes them on the way."""

import inspect

import native
from _fastmcp_tools import VERSION, Tool, as_tool, decorator, mark
from _highlevel import is_named
from mcp.server import Part, ignored
from native import Self, Value

__exact__ = True


def in_doubt(tools: Value, reason: str, cause: Value) -> Value:
    native.gap(reason, cause)
    return tools if native.unknown("", cause) else []


class Transform:
    def list_tools(self, tools: Value) -> Value:
        return tools


class Visibility(Transform):
    def __init__(self, enabled: Value, *, match_all: bool = False, **criteria: Value) -> None:
        self._enabled, self._all = enabled, match_all
        self._criteria = {name: value for name, value in criteria.items() if value is not None}

    def _matches(self, tool: Value) -> Value:
        tests = {
            "names": lambda names: tool.name in names,
            "keys": lambda keys: tool.key in keys,
            "tags": lambda tags: any(tag in tags for tag in native.members(tool.tags)),
            "components": lambda kinds: "tool" in kinds,
            "version": lambda spec: tool.version and native.unknown("whether a tool's version is in a range"),
        }
        return self._all or self._criteria and all(tests[name](value) for name, value in self._criteria.items())

    def list_tools(self, tools: Value) -> list[Value]:
        return [tool.model_copy(update={"enabled": True if self._enabled else False}) if self._matches(tool) else tool for tool in tools]


class Namespace(Transform):
    def __init__(self, prefix: str, renames: Value = None) -> None:
        self._prefix, self._renames = prefix, renames or {}

    def list_tools(self, tools: Value) -> list[Value]:
        return [self._rename(tool) for tool in tools]

    def _rename(self, tool: Value) -> Value:
        old = tool._listed_name
        name = self._renames.get(old, old)
        if self._prefix and (VERSION >= (3,) or old not in self._renames):
            name = f"{self._prefix}_{name}"
        return tool.model_copy(update={"name": name}) if VERSION >= (3,) else tool.model_copy(key=name)


class Provider(Part):
    def __init__(self) -> None:
        self._transforms = []

    transforms = property(lambda self: [*self._transforms])

    def add_transform(self, transform: Value) -> None:
        self._transforms.append(transform)

    def wrap_transform(self, transform: Value) -> "Wrapped":
        return Wrapped(self._everything, transform)

    def enable(self, *, only: bool = False, **criteria: Value) -> Self:
        if only:
            self.add_transform(Visibility(False, match_all=True))
        self.add_transform(Visibility(True, **criteria))
        return self

    def disable(self, **criteria: Value) -> Self:
        self.add_transform(Visibility(False, **criteria))
        return self

    def _list_tools(self) -> Value:
        return []

    def _transformed(self, tools: Value) -> Value:
        for transform in self._transforms:
            if native.known(transform):
                tools = native.wait(transform.list_tools(tools))
            else:
                tools = in_doubt(tools, "the server has a transform that was not read", transform)
        return tools

    async def list_tools(self) -> Value:
        return self._transformed(await self._list_tools())

    def _everything(self) -> Value:
        return native.wait(self.list_tools())


class Wrapped(Provider):
    def __init__(self: Value, list_tools: Value, transform: Value) -> None:
        self._list_tools, self._transforms = list_tools, [transform]


class LocalProvider(Provider):
    """It is also the tool manager of version 2."""

    _harmless = "mask_error_details"
    resource = prompt = staticmethod(ignored)
    add_resource = add_template = add_prompt = native.nothing

    def __init__(self, on_duplicate: Value = None) -> None:
        super().__init__()
        self._tools = self._components = {}
        self.duplicate_behavior = on_duplicate

    def _list_tools(self) -> Value:
        return [*self._tools.values()]

    def get_tools(self) -> dict[Value, Value]:
        return {**self._tools}

    def get_tool(self, name: str) -> Value:
        return {tool._listed_name: tool for tool in self._tools.values()}.get(name)

    def has_tool(self, name: str) -> bool:
        return self.get_tool(name) is not None

    def add_tool(self, tool: Value, **options: Value) -> Value:
        tool = Tool.from_function(tool, **options) if options else as_tool(tool)
        if not is_named(tool):
            return tool
        if self.duplicate_behavior == "ignore":
            return self._tools.setdefault(tool.key, tool)
        if self.duplicate_behavior == "error" and tool.key in self._tools:
            raise ValueError("the tool already exists")
        self._tools[tool.key] = tool
        return tool

    add_tool_from_fn = add_tool

    def tool(self, name_or_fn: Value = None, **options: Value) -> Value:
        return decorator(self._register, name_or_fn, options)

    def _register(self, fn: Value, options: dict[str, Value]) -> Value:
        if [*inspect.signature(fn).parameters][:1] in (["self"], ["cls"]):
            raise TypeError("a method must be bound before it is a tool")
        marked = mark(fn, options)
        self.add_tool(marked)
        return marked

    def remove_tool(self, name: str, version: Value = None) -> None:
        keys = [key for key, tool in self._tools.items() if tool._listed_name == name and version in (None, tool.version)]
        if not keys:
            raise KeyError(name) if VERSION >= (3,) else NotFoundError(name)
        for key in keys:
            del self._tools[key]


class NotFoundError(Exception): ...
