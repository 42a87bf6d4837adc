import native
from native import Value

__exact__ = True


class ABCMeta(type):
    def __call__(cls, /, *args: Value, **kwargs: Value) -> Value:
        if cls.__abstractmethods__:
            raise TypeError("the class is abstract")
        return super().__call__(*args, **kwargs)

    @property
    def __abstractmethods__(cls) -> Value:
        members = {}
        for base in reversed(cls.__mro__[:-1]):
            members.update(base.__dict__)
        return {name for name, member in members.items() if native.known(member) and getattr(member, "__isabstractmethod__", False)}

    def register(cls, subclass: Value) -> Value:
        cls._registered = [*cls.__dict__.get("_registered", ()), subclass]
        return subclass

    def __subclasscheck__(cls, subclass: Value) -> bool:
        if "__subclasshook__" in cls.__dict__:
            return native.unknown("what a __subclasshook__ decides")
        return issubclass(subclass, tuple(cls.__dict__.get("_registered", ())))


class ABC(metaclass=ABCMeta): ...


def abstractmethod(function: Value) -> Value:
    function.__isabstractmethod__ = True
    return function
