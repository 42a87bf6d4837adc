import native
from native import Value

__exact__ = True


class OrderedDict(dict):
    __others__ = "move_to_end"

    def popitem(self, last: bool = True) -> Value:
        return super().popitem() if last or not self else (key := next(iter(self)), self.pop(key))


class defaultdict(dict):
    def __init__(self, default_factory: Value = None, /, *args: Value, **kwargs: Value) -> None:
        self.default_factory = default_factory
        self.update(*args, **kwargs)

    def __missing__(self, key: Value) -> Value:
        if self.default_factory is None:
            raise KeyError(key)
        return self.setdefault(key, self.default_factory())

    def copy(self) -> Value:
        return type(self)(self.default_factory, self)


class _Record(tuple):
    __others__ = "_make"
    _fields: tuple[str, ...]
    _field_defaults: dict[str, Value]

    def __new__(cls, /, *args: Value, **kwargs: Value) -> Value:
        values = {**cls._field_defaults, **dict(zip(cls._fields, args)), **kwargs}
        if len(args) > len(cls._fields) or values.keys() != set(cls._fields):
            raise TypeError("the arguments do not fit the fields")
        record = tuple.__new__(cls, [values[name] for name in cls._fields])
        for name in cls._fields:
            native.store(record, name, values[name])
        return record

    def _asdict(self) -> Value:
        return dict(zip(self._fields, self))

    def _replace(self, **changes: Value) -> Value:
        return type(self)(**{**self._asdict(), **changes})


def namedtuple(typename: str, field_names: Value, *, defaults: Value = None, module: Value = None) -> Value:
    fields = tuple(field_names.replace(",", " ").split() if isinstance(field_names, str) else field_names)
    given = dict(zip(reversed(fields), reversed(defaults or ())))
    return type(typename, (_Record,), {"_fields": fields, "_field_defaults": given})
