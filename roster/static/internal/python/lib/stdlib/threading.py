import native
from native import Value
from stdlib.asyncio import Lock, Task, to_thread

RLock = Lock


class Thread:
    def __init__(self, group: str | None = None, target: Value = None, name: str | None = None, args: Value = (), kwargs: Value = None, *,
                 daemon: Value = None) -> None:
        self._call = lambda: target(*args, **(kwargs or {}))

    def run(self) -> None:
        self._call()

    def start(self) -> None:
        self._task = Task(to_thread(self.run))

    def join(self, timeout: Value = None) -> Value:
        if timeout is not None:
            return native.sleep(timeout)
        try:
            self._task.result()
        except Exception:
            pass
