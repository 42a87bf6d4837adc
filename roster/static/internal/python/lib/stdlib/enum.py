import native
from native import Iterator, Value

__exact__ = True


class auto: ...


class EnumType(type):
    def __init__(cls: Value, name: str, bases: Value, namespace: dict[str, Value]) -> None:
        cls.__members__, cls._distinct, cls._value2member_map_ = {}, [], {}
        values = []
        for key, value in namespace.items():
            if key.startswith("__") or key[0] == key[-1] == "_" or native.known(value) and native.defines(value, "__get__"):
                continue
            if native.known(value) and isinstance(value, auto):
                value = cls._generate_next_value_(key, 1, len(values), values)
            values.append(value)
            cls._add(key, value)

    def _add(cls: Value, name: str, value: Value) -> None:
        args = value if native.known(value) and isinstance(value, tuple) else (value,)
        member = cls.__new__(cls, *args)
        member._name_, member._value_ = name, member.__dict__.get("_value_", value)
        twins = [other for other in cls._distinct if native.known(value) and other._value_ == member._value_]
        if twins:
            member = twins[0]
        else:
            member.__init__(*args)
            cls._distinct += [member] if cls._is_listed(member._value_) else []
            if native.known(value) and isinstance(value, (str, int)):
                cls._value2member_map_[member._value_] = member
        cls.__members__[name] = member
        setattr(cls, name, member)

    def __call__(cls: Value, value: Value, names: Value = None, *, type: Value = None, module: Value = None) -> Value:
        if names is not None:
            names = names.replace(",", " ").split() if isinstance(names, str) else names
            if not isinstance(names, dict):
                names = dict([(name, auto()) if isinstance(name, str) else name for name in names])
            return EnumType(value, (type, cls) if type else (cls,), names)
        for member in cls.__members__.values():
            if native.known(value) and member is value or member._value_ == value:
                return member
        member = cls._missing_(value)
        if member is None:
            raise ValueError("the value is not one of the enum")
        return member

    def __iter__(cls) -> Iterator[Value]:
        return iter(cls._distinct)

    def __len__(cls) -> int:
        return len(cls._distinct)

    def __bool__(cls) -> bool:
        return True

    def __getitem__(cls, name: str) -> Value:
        return cls.__members__[name]

    def __contains__(cls, value: Value) -> bool:
        return any(member is value or member._value_ == value for member in cls._distinct)


EnumMeta = EnumType


class Enum(metaclass=EnumType):
    __fixed__ = True
    _name_: str
    _value_: Value
    name = property(lambda self: self._name_)
    value = property(lambda self: self._value_, lambda self, value: setattr(self, "_value_", value))

    def __init_subclass__(cls: Value, **options: Value) -> None:
        # A mixed-in str comes first, but does not decide how a member is shown.
        if cls.__str__ is str.__str__ and not cls._shows_value_:
            cls.__str__ = Enum.__str__

    _shows_value_ = False

    @staticmethod
    def _generate_next_value_(name: str, start: Value, count: int, last_values: Value) -> Value:
        return max(last_values, default=0) + 1

    @classmethod
    def _missing_(cls: Value, value: Value) -> None:
        return None

    @staticmethod
    def _is_listed(value: Value) -> bool:
        return True

    def __str__(self) -> str:
        return str(self._value_) if self._shows_value_ else f"{type(self).__name__}.{self._name_}"

    def __plain__(self) -> Value:
        return self._value_


class IntEnum(int, Enum):
    _shows_value_ = True


class StrEnum(str, Enum):
    _shows_value_ = True

    @staticmethod
    def _generate_next_value_(name: str, start: Value, count: int, last_values: Value) -> str:
        return name.lower()


class Flag(Enum):
    @staticmethod
    def _generate_next_value_(name: str, start: Value, count: int, last_values: Value) -> Value:
        return next(1 << bit for bit in range(62) if 1 << bit > max(last_values, default=0))

    @staticmethod
    def _is_listed(value: Value) -> bool:
        return native.minor() < 11 or value > 0 and value & value - 1 == 0

    @classmethod
    def _missing_(cls: Value, value: Value) -> Value:
        member = cls.__new__(cls, value)
        member._name_, member._value_ = native.unknown("the name of a combination of flags"), value
        return cls._value2member_map_.setdefault(value, member)

    def __or__(self: Value, other: Value) -> Value:
        return type(self)(self._value_ | other._value_)

    def __and__(self: Value, other: Value) -> Value:
        return type(self)(self._value_ & other._value_)

    def __xor__(self: Value, other: Value) -> Value:
        return type(self)(self._value_ ^ other._value_)

    def __invert__(self: Value) -> Value:
        return type(self)(sum([member._value_ for member in type(self)]) & ~self._value_)

    def __contains__(self, other: Value) -> bool:
        return other._value_ & self._value_ == other._value_

    def __iter__(self) -> Iterator[Value]:
        return iter([member for member in type(self) if member in self])

    def __bool__(self) -> bool:
        return self._value_ != 0


def unique(cls: Value) -> Value:
    return cls
