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


def match_sequence(subject: Value, count: int, more: Value) -> bool:
    return isinstance(subject, (list, tuple)) and (len(subject) >= count if more else len(subject) == count)


def match_mapping(subject: Value) -> bool:
    return isinstance(subject, dict)


match_class = isinstance


def match_argument(subject: Value, cls: Value, position: int) -> Value:
    if cls in (bool, bytes, dict, float, frozenset, int, list, set, str, tuple):
        return subject
    return getattr(subject, cls.__match_args__[position])


def match_rest(subject: Value, *keys: Value) -> dict[Value, Value]:
    return {key: value for key, value in subject.items() if key not in keys}
