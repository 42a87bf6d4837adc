import native
from native import Value

sleep = native.sleep


def time() -> Value:
    return native.unknown("the clock")


monotonic = perf_counter = time
