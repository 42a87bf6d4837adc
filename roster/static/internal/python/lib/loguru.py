import native
from native import Value


class _Logger:
    __fixed__ = True
    trace = debug = info = success = warning = error = critical = exception = native.nothing

    def __getattr__(self, name: str) -> Value:
        return getattr(native.unread("logging"), name)


logger = _Logger()
