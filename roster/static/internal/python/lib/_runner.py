"""What starts a program's code from outside."""

import inspect

import native
from native import Function, Value


def drive(callback: Function) -> None:
    """Run a callback as the code that was handed it would."""
    if not inspect.iscoroutine(callback) and not inspect.isgenerator(callback):
        argument = native.unknown("an argument from code that was not read")
        callback = callback(*argument, **argument)
    result = native.wait(callback)
    if native.known(result) and inspect.isgenerator(result):
        result = [*result]
    enter(result)


def enter(manager: Value) -> Value:
    """Enter a lifespan and stay in it. Anything else is returned as it is."""
    if not native.known(manager):
        return manager
    if inspect.isgenerator(manager):
        return native.advance(manager)
    if native.defines(manager, "__aenter__"):
        return native.wait(manager.__aenter__())
    return manager


def serve(module: Value, name: str) -> Value:
    """Start the object that a runner such as uvicorn or "fastmcp run" is given."""
    for candidate in [name] if name else ["mcp", "server", "app"]:
        if hasattr(module, candidate):
            target = getattr(module, candidate)
            if inspect.isfunction(target) and not inspect.signature(target).parameters:
                target = native.wait(target())
            if native.known(target) and getattr(type(target), "__server__", False):
                return target.run()
            return host(target)


def host(app: Value) -> None:
    """Run a web application for good."""
    if not native.known(app):
        pass
    elif native.defines(app, "_start"):
        app._start()
    elif callable(app):
        native.later(app)
    native.host()
