from native import Function, Value


def itemgetter(first: Value, *more: Value) -> Function:
    return lambda value: tuple([value[key] for key in (first, *more)]) if more else value[first]


def attrgetter(first: Value, *more: Value) -> Function:
    def get(value: Value, path: Value) -> Value:
        for name in path.split("."):
            value = getattr(value, name)
        return value

    return lambda value: tuple([get(value, path) for path in (first, *more)]) if more else get(value, first)
