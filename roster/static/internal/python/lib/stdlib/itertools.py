from native import Iterator, Value


def chain(*iterables: Value) -> Value:
    return _from_iterable(iterables)


def _from_iterable(iterables: Value) -> Iterator[Value]:
    for iterable in iterables:
        yield from iterable


setattr(chain, "from_iterable", _from_iterable)
