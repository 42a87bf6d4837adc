from functools import wraps

import native
from native import Function, Self, Value

__exact__ = True


class AbstractContextManager:
    def __enter__(self) -> Self:
        return self

    __aenter__ = __enter__
    __exit__ = __aexit__ = native.nothing


AbstractAsyncContextManager = AbstractContextManager


class ContextDecorator:
    def _recreate_cm(self) -> Value:
        return self

    def __call__(self, function: Function) -> Function:
        @wraps(function)
        def inner(*args: Value, **kwargs: Value) -> Value:
            with self._recreate_cm():
                return function(*args, **kwargs)

        return inner


class _Generated(AbstractContextManager, ContextDecorator):
    """A with statement runs its body inside __generator__."""

    def __init__(self, make: Function) -> None:
        self._make, self.__generator__ = make, make()

    def __enter__(self) -> Value:
        return native.advance(self.__generator__)

    def __exit__(self, kind: Value, value: Value, traceback: Value) -> None:
        if kind is None:
            next(self.__generator__, None)

    __aenter__, __aexit__ = __enter__, __exit__

    def _recreate_cm(self) -> Value:
        return _Generated(self._make)


def contextmanager(function: Function) -> Value:
    return wraps(function)(lambda *args, **kwargs: _Generated(lambda: function(*args, **kwargs)))


asynccontextmanager = contextmanager


class nullcontext(AbstractContextManager):
    def __init__(self, enter_result: Value = None) -> None:
        self._result = enter_result

    def __enter__(self) -> Value:
        return self._result

    __aenter__ = __enter__


class redirect_stdout(nullcontext):
    __fixed__ = True


redirect_stderr = redirect_stdout


class suppress(AbstractContextManager):
    def __init__(self, *kinds: Value) -> None:
        self._kinds = kinds

    def __exit__(self, kind: Value, value: Value, traceback: Value) -> bool:
        return kind is not None and issubclass(kind, self._kinds)


class ExitStack(AbstractContextManager):
    __others__ = "push push_async_exit pop_all"

    def __init__(self) -> None:
        self._exits = []

    def callback(self, function: Function, /, *args: Value, **kwargs: Value) -> None:
        self._exits.append(lambda *error: native.wait(function(*args, **kwargs)) and False)

    def enter_context(self, manager: Value) -> Value:
        entered = manager.__enter__()
        self._exits.append(manager.__exit__)
        return entered

    def enter_async_context(self, manager: Value) -> Value:
        entered = native.wait(manager.__aenter__())
        self._exits.append(manager.__aexit__)
        return entered

    def __exit__(self, kind: Value = None, value: Value = None, traceback: Value = None) -> bool:
        return any([native.wait(self._exits.pop()(kind, value, traceback)) for each in [*self._exits]])

    __aexit__ = close = aclose = __exit__
    push_async_callback = callback


AsyncExitStack = ExitStack
