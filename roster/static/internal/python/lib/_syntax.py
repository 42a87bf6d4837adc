"""The parser's intrinsics that are easier to write in Python."""

import native
from native import Function, Iterator, Value
from stdlib.typing import TypeAliasType


def drain(next_element: Function) -> Iterator[Value]:
    while True:
        try:
            element = native.wait(next_element())
        except (StopIteration, StopAsyncIteration):
            return
        yield element


def watch(container: Value) -> Iterator[Value]:
    elements = [*container]
    for element in elements:
        yield element
        if native.exact(elements) and len(container) != len(elements):
            raise RuntimeError("the container changed its size")


def alias(compute: Function) -> Value:
    return TypeAliasType(compute.__name__, compute=compute)


def match_structure() -> Value:
    native.gap("start-up matches a pattern that takes a value apart")
    return native.unknown("whether a pattern fits")
