from stdlib.asyncio import Lock, Task, to_thread

RLock = Lock


class Thread:
    def __init__(self, group=None, target=None, name=None, args=(), kwargs=None, *, daemon=None):
        self._call = lambda: target(*args, **(kwargs or {}))

    def run(self):
        self._call()

    def start(self):
        self._task = Task(to_thread(self.run))

    def join(self, timeout=None):
        if timeout is not None:
            return native.sleep(timeout)
        try:
            self._task.result()
        except Exception:
            pass
