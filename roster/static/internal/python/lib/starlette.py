"""Starlette and FastAPI: an application enters its lifespan, and may call any handler."""

from _runner import enter

__submodules__ = "applications routing middleware requests responses types"


class Starlette:
    __fixed__ = True

    def __init__(self, debug=False, routes=None, middleware=None, *, lifespan=None, on_startup=None, **options):
        self.router, self.lifespan_context, self._on_startup = self, lifespan, [*(on_startup or ())]
        self.routes, self.state = [*(routes or ())], native.unknown("the state of an application")

    def add_event_handler(self, event, handler):
        if event == "startup":
            self._on_startup.append(handler)
        return handler

    def on_event(self, event):
        return lambda handler: self.add_event_handler(event, handler)

    def _start(self):
        if self.lifespan_context is not None:
            enter(self.lifespan_context(self))
        for handler in self._on_startup:
            native.wait(handler())

    def route(self, *args, **options):
        def decorator(handler):
            native.later(handler)
            return handler

        return decorator

    get = post = put = patch = delete = head = options = api_route = websocket = middleware = exception_handler = route


FastAPI = APIRouter = Router = Starlette
