def chain(*iterables):
    return _from_iterable(iterables)


def _from_iterable(iterables):
    for iterable in iterables:
        yield from iterable


setattr(chain, "from_iterable", _from_iterable)


def product(*iterables, repeat=1):
    rows = [()]
    for pool in [list(iterable) for iterable in iterables] * repeat:
        rows = [(*row, element) for row in rows for element in pool]
    return iter(rows)
