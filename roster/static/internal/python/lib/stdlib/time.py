sleep = native.sleep


def time():
    return native.unknown("the clock")


monotonic = perf_counter = time
