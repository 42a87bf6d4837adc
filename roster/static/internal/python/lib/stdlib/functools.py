__exact__ = True

WRAPPER_ASSIGNMENTS = ("__module__", "__name__", "__qualname__", "__doc__", "__annotations__")


def update_wrapper(wrapper, wrapped, assigned=WRAPPER_ASSIGNMENTS, updated=("__dict__",)):
    for name in assigned:
        if not native.known(wrapped) or hasattr(wrapped, name):
            setattr(wrapper, name, getattr(wrapped, name))
    if updated and native.known(wrapped):
        wrapper.__dict__.update(getattr(getattr(wrapped, "__func__", wrapped), "__dict__", {}))
    wrapper.__wrapped__ = wrapped
    return wrapper


def wraps(wrapped, assigned=WRAPPER_ASSIGNMENTS, updated=("__dict__",)):
    return lambda wrapper: update_wrapper(wrapper, wrapped, assigned, updated)


class partial:
    def __init__(self, func, /, *args, **keywords):
        self.func, self.args, self.keywords = func, args, keywords
        self.__doc__ = native.unknown("the docstring of partial")

    def __call__(self, /, *args, **keywords):
        return self.func(*self.args, *args, **{**self.keywords, **keywords})


def lru_cache(maxsize=128, typed=False):
    return cache(maxsize) if native.known(maxsize) and callable(maxsize) else cache


def cache(function):
    results = {}

    def cached(*args, **kwargs):
        key = (args, tuple(kwargs.items()))
        if not native.hashable(key):
            return function(*args, **kwargs)
        if key not in results:
            results[key] = function(*args, **kwargs)
        return results[key]

    update_wrapper(cached, function)
    cached.cache_clear, cached.cache_info = results.clear, native.unknown("the state of a cache")
    return cached


class cached_property:
    def __init__(self, func):
        self.func = func

    def __set_name__(self, owner, name):
        self.name = name

    def __get__(self, instance, owner=None):
        if instance is None:
            return self
        value = self.func(instance)
        native.store(instance, self.name, value)
        return value


def reduce(function, iterable, *initial):
    result, *rest = *initial, *iterable
    for element in rest:
        result = function(result, element)
    return result
