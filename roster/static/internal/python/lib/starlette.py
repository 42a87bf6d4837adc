"""Starlette and FastAPI: an application enters its lifespan, and may call any handler."""

from types import SimpleNamespace

import native
from _runner import enter
from native import Function, Value

__submodules__ = "applications routing middleware requests responses types"


class Starlette:
    __fixed__ = True

    def __init__(self, debug: bool = False, routes: Value = None, middleware: Value = None, *, lifespan: Function | None = None,
                 on_startup: Value = None, **options: Value) -> None:
        self.router, self.lifespan_context, self._on_startup = self, lifespan, [*(on_startup or ())]
        self.routes, self.state = [*(routes or ())], SimpleNamespace()

    def add_event_handler(self, event: str, handler: Function) -> Value:
        if event == "startup":
            self._on_startup.append(handler)
        return handler

    def on_event(self, event: str) -> Function:
        return lambda handler: self.add_event_handler(event, handler)

    def _start(self) -> None:
        if self.lifespan_context is not None:
            enter(self.lifespan_context(self))
        for handler in self._on_startup:
            native.wait(handler())

    def route(self, *args: Value, **options: Value) -> Function:
        def decorator(handler: Function) -> Value:
            native.later(handler)
            return handler

        return decorator

    get = post = put = patch = delete = head = options = api_route = websocket = middleware = exception_handler = route


FastAPI = APIRouter = Router = Starlette
