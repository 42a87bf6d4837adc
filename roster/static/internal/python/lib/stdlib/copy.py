from enum import Enum

import native
from native import Function, Value
from stdlib.builtins import GenericAlias, NoneType, function, method, module


def _clone(value: Value, inner: Function, memo: Value) -> Value:
    if not native.known(value) or isinstance(value, _ATOMIC):
        return value
    made = native.new(type(value))
    if type(value) in (dict, list):
        memo.append((value, made))
    if isinstance(value, dict):
        native.update(made, {key: inner(each) for key, each in value.items()})
    elif isinstance(value, (list, tuple)):
        native.extend(made, [inner(each) for each in value])
    elif isinstance(value, (set, frozenset)):
        native.fill(made, value)
    if type(value) not in (dict, list, tuple, set):
        made.__dict__.update({name: inner(each) for name, each in value.__dict__.items()})
    if getattr(type(value), "__server__", False):
        native.gap("start-up copies a server")
    return made


_ATOMIC = (str, int, float, bytes, NoneType, type, function, method, module, Enum, GenericAlias)


def copy(value: Value) -> Value:
    return value.__copy__() if native.known(value) and native.defines(value, "__copy__") else _clone(value, lambda each: each, [])


def deepcopy(value: Value, memo: Value = None) -> Value:
    copies = []

    def deep(value: Value) -> Value:
        if not native.known(value) or isinstance(value, _ATOMIC) or type(value) is object:
            return value
        if native.defines(value, "__deepcopy__"):
            return value.__deepcopy__({})
        return next((made for original, made in copies if original is value), None) or _clone(value, deep, copies)

    return deep(value)
