import asyncio

__submodules__ = "to_thread"
sleep = native.sleep
sleep_forever = native.host


def run(function, *args, backend=None, backend_options=None):
    return native.wait(function(*args))


async def run_sync(function, *args):
    return function(*args)


class create_task_group(asyncio.TaskGroup):
    def start_soon(self, function, *args, name=None):
        self.create_task(function(*args))
