import asyncio

import native
from native import Function, Value

__submodules__ = "to_thread"
sleep = native.sleep
sleep_forever = native.host


def run(function: Function, *args: Value, backend: Value = None, backend_options: Value = None) -> Value:
    return native.wait(function(*args))


async def run_sync(function: Function, *args: Value) -> Value:
    return function(*args)


class create_task_group(asyncio.TaskGroup):
    def start_soon(self, function: Function, *args: Value, name: str | None = None) -> None:
        self.create_task(function(*args))
