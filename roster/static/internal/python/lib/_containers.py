"""The built-in containers."""

import native
from native import Self, Value

_ABSENT = object()


def _shown(opening: str, elements: Value, closing: str) -> Value:
    return opening + ", ".join([repr(element) for element in elements]) + closing


class tuple:
    __others__ = "__add__ __mul__ __rmul__"
    __len__ = native.length
    __getitem__ = native.item
    __contains__ = native.contains
    __iter__ = native.elements
    __eq__ = native.equal

    def __new__(cls, iterable: Value = ()) -> Value:
        made = native.new(cls)
        native.extend(made, iterable)
        return made

    def __repr__(self) -> str:
        return _shown("(", self, ",)" if len(self) == 1 else ")")

    def index(self, wanted: Value) -> Value:
        for i, element in enumerate(self):
            if element == wanted:
                return i
        raise ValueError("the element is not there")

    def count(self, wanted: Value) -> int:
        return len([element for element in self if element == wanted])


class list:
    __others__ = "__add__ __mul__ __rmul__ __reversed__"
    __len__ = native.length
    __getitem__ = native.item
    __contains__ = native.contains
    __iter__ = native.elements
    __eq__ = native.equal
    append = native.append
    extend = native.extend
    index = tuple.index
    count = tuple.count

    def __init__(self, iterable: Value = ()) -> None:
        native.extend(self, iterable)

    def __repr__(self) -> str:
        return _shown("[", self, "]")

    def _around(self, key: Value) -> Value:
        if type(key) is not slice:
            native.item(self, key)  # it may be out of range
            return self[:key], [] if key == -1 else self[key + 1 :]
        if key.step is not None:
            return native.unknown("a list after a change with a step"), []
        before = self[: key.start or 0]
        return before, [] if key.stop is None else self[max(len(before), len(self[: key.stop])) :]

    def __setitem__(self, key: Value, value: Value) -> None:
        if not native.set_element(self, key, value):
            before, after = self._around(key)
            native.refill(self, [*before, *(value if type(key) is slice else [value]), *after])

    def __delitem__(self, key: Value) -> None:
        before, after = self._around(key)
        native.refill(self, before + after)

    def insert(self, i: Value, element: Value) -> None:
        native.refill(self, [element, *self] if i == 0 else [*self[:i], element, *self[i:]])

    def pop(self, i: Value = -1) -> Value:
        element = self[i]
        del self[i]
        return element

    def remove(self, unwanted: Value) -> None:
        kept, found = [], False
        for element in self:
            if not found and element == unwanted:
                found = True
            else:
                kept.append(element)
        if not found:
            raise ValueError("the element is not there")
        native.refill(self, kept)

    def clear(self) -> None:
        native.refill(self, ())

    def copy(self) -> Value:
        return [*self]

    def reverse(self) -> None:
        native.refill(self, reversed(self))

    def sort(self, *, key: Value = None, reverse: bool = False) -> None:
        native.sort(self, key, reverse)


class view:
    """The keys, values or items of a dict, as they are whenever it is used."""

    __len__ = native.length
    __contains__ = native.contains
    __iter__ = native.elements

    def __sub__(self, other: Value) -> Value:
        return set(self).difference(other)

    def __and__(self, other: Value) -> Value:
        return set(self).intersection(other)

    def __or__(self, other: Value) -> Value:
        return set(self).union(other)

    def __eq__(self, other: Value) -> bool:
        return isinstance(other, (view, set, frozenset)) and set(self) == set(other)

    def isdisjoint(self, other: Value) -> Value:
        return set(self).isdisjoint(other)


class dict:
    __len__ = native.length
    __getitem__ = native.item
    __setitem__ = native.put
    __contains__ = native.contains
    __iter__ = native.elements
    keys = native.keys
    values = native.values
    items = native.items
    get = native.get
    __init__ = update = native.update
    clear = native.clear

    def __repr__(self) -> str:
        return "{" + ", ".join([f"{key!r}: {value!r}" for key, value in native.items(self)]) + "}"

    def __eq__(self, other: Value) -> bool:
        if not isinstance(other, dict) or len(self) != len(other):
            return False
        return all(key in other and other[key] == value for key, value in native.items(self))

    def __or__(self, other: Value) -> Value:
        return {**self, **other} if type(self) is dict else native.unknown("the union of a dict's subclass")

    def __ior__(self, other: Value) -> Self:
        native.update(self, other)
        return self

    def pop(self, key: Value, default: Value = _ABSENT) -> Value:
        value = native.get(self, key, default)
        if value is _ABSENT:
            raise KeyError(key)
        native.put(self, key)
        return value

    __delitem__ = pop

    def popitem(self) -> Value:
        if not self:
            raise KeyError("the dict is empty")
        key = [*self][-1]
        return key, self.pop(key)

    def setdefault(self, key: Value, default: Value = None) -> Value:
        if not native.contains(self, key):
            native.put(self, key, default)
        return native.get(self, key, default)

    def copy(self) -> Value:
        return {**self}

    @classmethod
    def fromkeys(cls, keys: Value, value: Value = None) -> Value:
        return cls({key: value for key in keys})


class frozenset:
    __len__ = native.length
    __contains__ = native.contains
    __iter__ = native.elements

    def __init__(self, iterable: Value = ()) -> None:
        native.fill(self, iterable)

    def __eq__(self, other: Value) -> bool:
        return isinstance(other, (set, frozenset, view)) and self <= other and self >= other

    def copy(self) -> Value:
        return type(self)(self)

    def union(self, *others: Value) -> Value:
        whole = type(self)(self)
        for other in others:
            native.fill(whole, other)
        return whole

    def intersection(self, *others: Value) -> Value:
        kept = native.members(self)
        for other in others:
            other = other if isinstance(other, (set, frozenset)) else [*other]
            kept = [element for element in kept if element in other]
        return type(self)(kept)

    def difference(self, *others: Value) -> Value:
        kept = native.members(self)
        for other in others:
            other = other if isinstance(other, (set, frozenset)) else [*other]
            kept = [element for element in kept if element not in other]
        return type(self)(kept)

    def symmetric_difference(self, other: Value) -> Value:
        return self.union(other) - self.intersection(other)

    def issubset(self, other: Value) -> bool:
        return not self.difference(other)

    def issuperset(self, other: Value) -> bool:
        return all(element in self for element in native.members(other))

    def isdisjoint(self, other: Value) -> bool:
        return not self.intersection(other)

    __or__, __and__, __sub__, __xor__ = union, intersection, difference, symmetric_difference
    __le__, __ge__ = issubset, issuperset

    def __lt__(self, other: Value) -> bool:
        return self <= other and self != other

    def __gt__(self, other: Value) -> bool:
        return self >= other and self != other


class set:
    __others__ = "symmetric_difference_update"
    def add(self, element: Value) -> None:
        native.put(self, element, True)

    def update(self, *others: Value) -> None:
        for other in others:
            native.fill(self, other)

    def discard(self, element: Value) -> None:
        native.put(self, element)

    def remove(self, element: Value) -> None:
        if element not in self:
            raise KeyError(element)
        native.put(self, element)

    def pop(self) -> Value:
        if not self:
            raise KeyError("the set is empty")
        element = next(iter(self))
        native.put(self, element)
        return element

    clear = native.clear

    def difference_update(self, *others: Value) -> None:
        for element in native.members(self - self.difference(*others)):
            native.put(self, element)

    def intersection_update(self, *others: Value) -> None:
        self.difference_update(self - self.intersection(*others))

    def __ior__(self, other: Value) -> Self:
        self.update(other)
        return self

    def __isub__(self, other: Value) -> Self:
        self.difference_update(other)
        return self

    def __iand__(self, other: Value) -> Self:
        self.intersection_update(other)
        return self


for _name, _method in frozenset.__dict__.items():
    setattr(set, _name, _method)
