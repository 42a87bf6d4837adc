"""The parser's intrinsics that are easier to write in Python."""

from typing import TypeAliasType


class Statements(str):
    """What compile makes of anything but an expression."""


def drain(next_element):
    while True:
        try:
            element = native.wait(next_element())
        except (StopIteration, StopAsyncIteration):
            return
        yield element


def alias(compute):
    return TypeAliasType(compute.__name__, compute=compute)


def match_sequence(subject, count, more):
    return isinstance(subject, (list, tuple)) and (len(subject) >= count if more else len(subject) == count)


def match_mapping(subject):
    return isinstance(subject, dict)


match_class = isinstance


def match_argument(subject, cls, position):
    if cls in (bool, bytes, dict, float, frozenset, int, list, set, str, tuple):
        return subject
    return getattr(subject, cls.__match_args__[position])


def match_rest(subject, *keys):
    return {key: value for key, value in subject.items() if key not in keys}
