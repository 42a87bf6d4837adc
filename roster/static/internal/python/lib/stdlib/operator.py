def itemgetter(first, *more):
    return lambda value: tuple([value[key] for key in (first, *more)]) if more else value[first]


def attrgetter(first, *more):
    def get(value, path):
        for name in path.split("."):
            value = getattr(value, name)
        return value

    return lambda value: tuple([get(value, path) for path in (first, *more)]) if more else get(value, first)


def add(a, b):
    return a + b


def or_(a, b):
    return a | b
