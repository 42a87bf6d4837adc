from stdlib.asyncio import TaskGroup, gather, to_thread


class ThreadPoolExecutor(TaskGroup):
    def __init__(self, max_workers=None, thread_name_prefix=""):
        super().__init__()

    def submit(self, function, /, *args, **kwargs):
        return self.create_task(to_thread(function, *args, **kwargs))

    def map(self, function, *iterables):
        return (task.result() for task in [self.submit(function, *args) for args in zip(*iterables)])

    def __exit__(self, kind, value, traceback):
        native.wait(gather(*self._tasks, return_exceptions=True))
