from copy import copy, deepcopy

import native
from _versions import version_of
from native import Value
from pydantic import ValidationError

__exact__ = True

VERSION = version_of("mcp", (1, 29))
# Version 1 sends a field under the name that it was given, in whatever case.
_CAMEL = {} if VERSION < (2,) else {
    "meta": "_meta", "mime_type": "mimeType", "task_support": "taskSupport",
    "input_schema": "inputSchema", "output_schema": "outputSchema", "next_cursor": "nextCursor",
    "read_only_hint": "readOnlyHint", "destructive_hint": "destructiveHint",
    "idempotent_hint": "idempotentHint", "open_world_hint": "openWorldHint",
}


class _Message:
    __others__ = "model_dump_json model_fields model_fields_set model_extra model_construct model_json_schema"

    def __init__(self, /, **fields: Value) -> None:
        annotations = fields.get("annotations")
        if native.known(annotations) and isinstance(annotations, dict):
            fields["annotations"] = ToolAnnotations(**annotations)
        self.__dict__.update({_CAMEL.get(name, name): value for name, value in fields.items()} if _CAMEL else fields)

    if _CAMEL:

        def __setattr__(self, name: str, value: Value) -> None:
            native.store(self, _CAMEL.get(name, name), value)

    def __getattr__(self, name: str) -> Value:
        if name not in _CAMEL:
            raise AttributeError(name)
        return getattr(self, _CAMEL[name])

    @classmethod
    def model_validate(cls, obj: Value) -> Value:
        return obj if not native.known(obj) or isinstance(obj, cls) else cls(**obj)

    def model_copy(self, *, update: Value = None, deep: bool = False) -> Value:
        made = deepcopy(self) if deep else copy(self)
        _Message.__init__(made, **(update or {}))
        return made

    def model_dump(self, *, exclude_none: bool = False, by_alias: bool = False, mode: str = "python") -> Value:
        return native.plain(self) if exclude_none and (by_alias or not _CAMEL) else native.unknown("a message as data")

    copy, dict = model_copy, model_dump

    def __plain__(self) -> Value:
        return {name: value for name, value in self.__dict__.items() if name != "_site" and value is not None}


class ToolAnnotations(_Message):
    title = readOnlyHint = destructiveHint = idempotentHint = openWorldHint = None


class Tool(_Message):
    title = description = outputSchema = annotations = icons = _meta = execution = None
    meta = property(lambda self: self._meta, lambda self, value: native.store(self, "_meta", value))

    def __init__(self, /, **fields: Value) -> None:
        self._site = native.here()
        _Message.__init__(self, **fields)
        for name, kind in ("name", str), ("inputSchema", dict):
            value = self.__dict__.get(name)
            if native.known(value) and not isinstance(value, kind):
                raise ValidationError(f"a tool's {name} is not valid")


class Icon(_Message): ...
class ToolExecution(_Message): ...


class ListToolsResult(_Message):
    tools: list[Value]
    nextCursor = meta = None


class PaginatedRequestParams(_Message):
    cursor = meta = None


class ListToolsRequest(_Message):
    method, params = "tools/list", None


class CallToolRequest(_Message): ...
class GetPromptRequest(_Message): ...
class ListPromptsRequest(_Message): ...
class ListResourcesRequest(_Message): ...
class ListResourceTemplatesRequest(_Message): ...
class ReadResourceRequest(_Message): ...
class CompleteRequest(_Message): ...
class SetLevelRequest(_Message): ...
class SubscribeRequest(_Message): ...
class UnsubscribeRequest(_Message): ...
class PingRequest(_Message): ...


class ServerResult:
    def __init__(self, root: Value) -> None:
        self.root = root
