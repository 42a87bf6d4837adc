"""A task runs when it is awaited, perhaps when another waits, and else once the main flow serves or ends."""

from inspect import iscoroutine, iscoroutinefunction

import native
from _exceptions import TimeoutError
from native import Function, Value
from stdlib.contextlib import AbstractContextManager

sleep = native.sleep
FIRST_COMPLETED, FIRST_EXCEPTION, ALL_COMPLETED = "FIRST_COMPLETED", "FIRST_EXCEPTION", "ALL_COMPLETED"


class CancelledError(BaseException): ...


class Task:
    __fixed__ = True

    def __init__(self, coro: Value) -> None:
        self._coro, self._cancelled = coro, False
        native.spawn(coro)

    def __wait__(self) -> Value:
        if self._cancelled and native.unknown("how far a task got before it was cancelled"):
            raise CancelledError()
        return native.wait(self._coro)

    result = __wait__

    def cancel(self) -> None:
        self._cancelled = True

    def add_done_callback(self, callback: Function) -> None:
        native.unread("asyncio").later(callback)


def create_task(coro: Value, *, name: str | None = None) -> Value:
    return coro if native.known(coro) and isinstance(coro, Task) else Task(coro)


ensure_future = shield = create_task


def run(main: Value, *, debug: Value = None) -> Value:
    return native.wait(main)


async def wait_for(awaitable: Value, timeout: Value = None) -> Value:
    with native.unknown("a time limit") if timeout is not None else AbstractContextManager():
        return await awaitable


async def gather(*awaitables: Value, return_exceptions: bool = False) -> Value:
    results = []
    for task in [create_task(each) for each in awaitables]:
        try:
            results.append(await task)
        except (Exception, CancelledError) as error:
            if not return_exceptions:
                raise
            results.append(error)
    return results


async def wait(tasks: Value, *, timeout: Value = None, return_when: Value = ALL_COMPLETED) -> tuple[Value, ...]:
    native.sleep(0)
    done = {task for task in tasks if timeout is None and return_when == ALL_COMPLETED or native.unknown("which task ends first")}
    for task in done:
        await gather(task, return_exceptions=True)
    return done, set(tasks) - done


async def to_thread(function: Function, /, *args: Value, **kwargs: Value) -> Value:
    return function(*args, **kwargs)


class Lock(AbstractContextManager): ...


class TaskGroup(AbstractContextManager):
    def __init__(self) -> None:
        self._tasks = []

    def create_task(self, coro: Value, *, name: str | None = None) -> Value:
        self._tasks.append(Task(coro))
        return self._tasks[-1]

    def __aexit__(self, kind: Value, value: Value, traceback: Value) -> None:
        try:
            native.wait(gather(*self._tasks) if kind is None else None)
        except Exception as error:
            raise ExceptionGroup("", [error]) from None
        if isinstance(value, Exception):
            raise ExceptionGroup("", [value])


class _Loop(AbstractContextManager):
    __others__ = "call_later call_at set_debug set_exception_handler set_default_executor shutdown_asyncgens time create_future"
    run = run_until_complete = staticmethod(run)
    create_task = staticmethod(create_task)
    run_forever = native.host
    add_signal_handler = remove_signal_handler = stop = close = native.nothing

    def is_running(self) -> Value:
        return native.in_coroutine()

    def is_closed(self) -> bool:
        return False

    def run_in_executor(self, executor: Value, function: Function, *args: Value) -> "Task":
        return Task(to_thread(function, *args))

    def call_soon(self, function: Function, *args: Value) -> None:
        Task(to_thread(function, *args))


Runner = new_event_loop = get_event_loop = _Loop


def get_running_loop() -> Value:
    if not native.in_coroutine():
        raise RuntimeError("no running event loop")
    return _Loop()


def run_coroutine_threadsafe(coro: Value, loop: Value) -> "Task":
    return Task(coro)
