import sys
from functools import partial

import native
from native import Function, Value
from stdlib.builtins import coroutine, function, generator, method, module

__exact__ = True

_empty = object()


class Parameter:
    POSITIONAL_ONLY, POSITIONAL_OR_KEYWORD, VAR_POSITIONAL, KEYWORD_ONLY, VAR_KEYWORD = range(5)
    empty = _empty

    def __init__(self, name: str, kind: Value, *, default: Value = _empty, annotation: Value = _empty) -> None:
        self.name, self.kind, self.default, self.annotation = name, kind, default, annotation

    def replace(self, **changes: Value) -> "Parameter":
        return Parameter(**{**self.__dict__, **changes})


class Signature:
    __others__ = "bind bind_partial"
    empty = _empty

    def __init__(self, parameters: Value = None, *, return_annotation: Value = _empty) -> None:
        self.parameters = {parameter.name: parameter for parameter in parameters or ()}
        self.return_annotation = return_annotation

    def replace(self, **changes: Value) -> "Signature":
        return Signature(**{"parameters": self.parameters.values(), "return_annotation": self.return_annotation, **changes})


def signature(value: Value, *, follow_wrapped: bool = True, eval_str: bool = False) -> Value:
    if not native.known(value):
        return native.unknown("", value)
    if eval_str:
        return _evaluated(signature(value, follow_wrapped=follow_wrapped))
    if isinstance(value, method):
        return _without_first(signature(value.__func__), 1)
    if getattr(value, "__signature__", None) is not None:
        return value.__signature__
    if follow_wrapped and hasattr(value, "__wrapped__"):
        return signature(value.__wrapped__)
    if isinstance(value, partial):
        rest = _without_first(signature(value.func), len(value.args))
        given = value.keywords
        return rest.replace(parameters=[p.replace(default=given.get(p.name, p.default)) for p in rest.parameters.values()])
    if isinstance(value, type):
        return _without_first(signature(value.__init__), 1)  # type: ignore[misc]
    if not isinstance(value, function):
        return signature(value.__call__)
    parameters = native.parameters(value)
    if not native.known(parameters):
        return parameters
    hints = value.__annotations__
    return Signature(
        [
            Parameter(name, kind, default=default[0] if default else _empty, annotation=hints.get(name, _empty))
            for name, kind, *default in parameters
        ],
        return_annotation=hints.get("return", _empty),
    )


def _evaluated(whole: Value) -> Value:
    if not native.known(whole):
        return whole
    parameters = [
        Parameter(p.name, p.kind, default=p.default, annotation=native.evaluated(p.annotation)) for p in whole.parameters.values()
    ]
    return Signature(parameters, return_annotation=native.evaluated(whole.return_annotation))


def _without_first(whole: Value, count: int) -> Value:
    if not native.known(whole):
        return whole
    parameters = whole.parameters.values()
    return whole.replace(parameters=[p for i, p in enumerate(parameters) if i >= count or p.kind > p.POSITIONAL_OR_KEYWORD])


def unwrap(value: Value) -> Value:
    return unwrap(value.__wrapped__) if native.known(value) and hasattr(value, "__wrapped__") else value


def cleandoc(doc: str) -> Value:
    if not native.known(doc):
        return doc
    return native.unindent(doc).strip("\n")


def getdoc(value: Value) -> Value:
    doc = value.__doc__
    if doc is None and isinstance(value, type):
        doc = next((base.__doc__ for base in value.__mro__[:-1] if base.__doc__ is not None), None)
    elif doc is None and isinstance(value, method):
        owner = value.__self__ if isinstance(value.__self__, type) else type(value.__self__)
        for base in owner.__mro__:
            doc = doc or getattr(base.__dict__.get(value.__func__.__name__), "__doc__", None)
    return None if doc is None else cleandoc(doc)


def get_annotations(value: Value, *, eval_str: bool = False) -> dict[Value, Value]:
    return {name: native.evaluated(hint) if eval_str else hint for name, hint in value.__annotations__.items()}


def getmembers(value: Value, predicate: Function | None = None) -> list[Value]:
    members = [(name, getattr(value, name, None)) for name in dir(value)]
    return [member for member in members if predicate is None or predicate(member[1])]


def getmodule(value: Value) -> Value:
    return value if ismodule(value) else sys.modules.get(value.__module__)


def getfile(value: Value) -> Value:
    return getmodule(value).__file__


def _is(*kinds: Value) -> Function:
    return lambda value: isinstance(value, kinds)


def isfunction(value: Value) -> bool:
    return native.unknown("whether a library's function is written in Python") if native.is_model(value) else isinstance(value, function)


ismethod, isroutine = _is(method), _is(function, method)
isclass, ismodule, isgenerator, isasyncgen = _is(type), _is(module), _is(generator), _is(generator)
iscoroutine = isawaitable = _is(coroutine)


def _is_function(*flavour: Value) -> Function:
    def test(value: Value) -> Value:
        if native.known(value) and isinstance(value, (method, partial)):
            return test(value.func if isinstance(value, partial) else value.__func__)
        return native.flavour(value) == [*flavour]

    return test


iscoroutinefunction = _is_function(True, False)
isgeneratorfunction = _is_function(False, True)
isasyncgenfunction = _is_function(True, True)


def isabstract(cls: Value) -> bool:
    return isinstance(cls, type) and bool(getattr(cls, "__abstractmethods__", False))
