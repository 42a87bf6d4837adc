from native import Value
from stdlib.builtins import GenericAlias, NoneType, Union, coroutine, function, generator, method, module

__exact__ = True

FunctionType = LambdaType = function
MethodType = method
ModuleType = module
GeneratorType = generator
CoroutineType = coroutine
UnionType = Union


class SimpleNamespace:
    def __init__(self, **attributes: Value) -> None:
        self.__dict__.update(attributes)
