"""Writing to a log neither fails nor changes anything."""

import native
from native import Value

NOTSET, DEBUG, INFO, WARNING, ERROR, CRITICAL = range(0, 60, 10)
debug = info = warning = error = exception = critical = native.nothing


class Logger:
    __fixed__ = True
    __others__ = """name level handlers parent propagate disabled filters manager root log warn fatal handle getChild hasHandlers
        isEnabledFor getEffectiveLevel removeFilter makeRecord findCaller callHandlers filter"""
    debug = info = warning = error = exception = critical = removeHandler = native.nothing

    def addHandler(self, hdlr: Value) -> None:
        if native.known(hdlr):
            native.unread("builtins").keep(hdlr)

    addFilter = addHandler

    def setLevel(self, level: Value) -> None:
        if not native.known(level) or isinstance(level, str) and level not in ("DEBUG", "INFO", "WARNING", "ERROR", "CRITICAL"):
            native.undecided("whether a level of logging exists", level)


def getLogger(name: str | None = None) -> "Logger":
    return Logger()
