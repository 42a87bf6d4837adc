import native
from native import Function, Value

__exact__ = True

WRAPPER_ASSIGNMENTS = ("__module__", "__name__", "__qualname__", "__doc__", "__annotations__")


def update_wrapper(wrapper: Value, wrapped: Value, assigned: Value = WRAPPER_ASSIGNMENTS, updated: Value = ("__dict__",)) -> Value:
    for name in assigned:
        if not native.known(wrapped) or hasattr(wrapped, name):
            setattr(wrapper, name, getattr(wrapped, name))
    if updated and native.known(wrapped):
        wrapper.__dict__.update(getattr(getattr(wrapped, "__func__", wrapped), "__dict__", {}))
    wrapper.__wrapped__ = wrapped
    return wrapper


def wraps(wrapped: Value, assigned: Value = WRAPPER_ASSIGNMENTS, updated: Value = ("__dict__",)) -> Function:
    return lambda wrapper: update_wrapper(wrapper, wrapped, assigned, updated)


class partial:
    def __init__(self, func: Function, /, *args: Value, **keywords: Value) -> None:
        self.func, self.args, self.keywords = func, args, keywords
        self.__doc__ = native.unknown("the docstring of partial")

    def __call__(self, /, *args: Value, **keywords: Value) -> Value:
        return self.func(*self.args, *args, **{**self.keywords, **keywords})


def lru_cache(maxsize: int = 128, typed: bool = False) -> Value:
    return cache(maxsize, 128) if native.known(maxsize) and callable(maxsize) else lambda function: cache(function, maxsize)


def cache(function: Function, maxsize: Value = None) -> Function:
    results = {}

    def cached(*args: Value, **kwargs: Value) -> Value:
        key = (args, tuple(kwargs.items()))
        if not native.hashable(key):
            return function(*args, **kwargs)
        if key not in results:
            results[key] = function(*args, **kwargs)
        elif maxsize is not None and native.known(len(results)) and len(results) > maxsize:
            native.gap("start-up uses a cache that has dropped entries")
        return results[key]

    wrapper = update_wrapper(cached, function)
    wrapper.cache_clear, wrapper.cache_info = results.clear, native.unknown("the state of a cache")
    return wrapper


class cached_property:
    def __init__(self, func: Function) -> None:
        self.func = func

    def __set_name__(self, owner: Value, name: str) -> None:
        self.name = name

    def __get__(self, instance: Value, owner: Value = None) -> Value:
        if instance is None:
            return self
        value = self.func(instance)
        native.store(instance, self.name, value)
        return value


def reduce(function: Function, iterable: Value, *initial: Value) -> Value:
    elements = [*initial, *iterable]
    result = elements[0]
    for element in elements[1:]:
        result = function(result, element)
    return result
