import dataclasses

import native
from native import Value


def dataclass(cls: Value = None, /, *, frozen: bool = False, kw_only: bool = False) -> Value:
    """Declare the fields. What validation makes of an instance is not followed."""
    if cls is None:
        return lambda cls: dataclass(cls, frozen=frozen, kw_only=kw_only)
    cls.__init__ = lambda self, /, *args, **kwargs: native.unread("pydantic").validate(self)
    return dataclasses.dataclass(cls, frozen=frozen, kw_only=kw_only)
