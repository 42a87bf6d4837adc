import asyncio
import contextlib
import functools
import inspect


def signature(a, /, b=2, *rest, c, d=4, **more):
    return a, b, rest, c, d, more


same(signature(1, *[5, 6], **{"c": 3, "a": 0}), (1, 5, (6,), 3, 4, {"a": 0}))
same([f() for f in [lambda i=i: i for i in range(2)]], [0, 1])
total = 0


def counter():
    n = 0

    def step():
        nonlocal n
        global total
        n, total = n + 1, total + 10
        return n

    return step


step = counter()
same((step(), step(), total), (1, 2, 20))


def attempt(action):
    try:
        action()
    except (KeyError, IndexError):
        return "lookup"
    except Exception as error:
        return type(error).__name__
    else:
        return "fine"


actions = [lambda: {}["k"], lambda: [][0], lambda: int("x"), lambda: None.x, lambda: signature(), lambda: 1 / 0, list]
same([attempt(action) for action in actions], ["lookup", "lookup", "ValueError", "AttributeError", "TypeError", "ZeroDivisionError", "fine"])


def shape(value):
    match value:
        case 1 | 2 if value > 1:
            return "two"
        case "a" | None as word:
            return word
        case _:
            return "other"


same([shape(v) for v in (2, 1, "a")], ["two", "other", "a"])
log = []


@contextlib.contextmanager
def scope(name):
    log.append("enter " + name)
    try:
        yield name
    except KeyError:
        log.append("caught")
    finally:
        log.append("exit " + name)


class Manager:
    async def __aenter__(self):
        return "value"

    async def __aexit__(self, *exception):
        log.append("aexit")


async def work():
    async with Manager() as value:
        with scope("a") as name, contextlib.suppress(ValueError):
            log.append(value + name)
            {}["missing"]
    return await asyncio.gather(asyncio.to_thread(len, "ab"), asyncio.create_task(asyncio.sleep(0)))


same(asyncio.run(work()), [2, None])
same(log, ["enter a", "valuea", "caught", "exit a", "aexit"])
same((any(log.append(n) or n for n in (0, 5, 6)), all(log.append(n) for n in (7, 8)), next(log.append(n) for n in (9, 10))), (True, False, None))
same(log[5:], [0, 5, 7, 9])


def decorate(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        return function(*args, **kwargs)

    return wrapper


@decorate
@functools.lru_cache(maxsize=None)
def documented(x: int, y="b"):
    """First.

    Second.
    """
    log.append(x)


documented(1), documented(1)
same((documented.__name__, inspect.getdoc(documented), log.count(1)), ("documented", "First.\n\nSecond.", 1))
same([(p.name, p.annotation is int) for p in inspect.signature(documented).parameters.values()], [("x", True), ("y", False)])
same(list(inspect.signature(functools.partial(documented, 1)).parameters), ["y"])
same((inspect.iscoroutinefunction(work), callable(None), callable(Manager), callable(Manager())), (True, False, True, False))
