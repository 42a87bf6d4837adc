__exact__ = True

FunctionType = LambdaType = function
MethodType = method
ModuleType = module
NoneType = NoneType
GeneratorType = generator
CoroutineType = coroutine
GenericAlias = GenericAlias
UnionType = Union


def MappingProxyType(mapping):
    return mapping


class SimpleNamespace:
    def __init__(self, **attributes):
        self.__dict__.update(attributes)
