from importlib import import_module

import native
from _runner import host
from native import Value

__submodules__ = "config server main"


class Config:
    def __init__(self, app: Value, *args: Value, factory: bool = False, **options: Value) -> None:
        self.app, self._factory = app, factory
        if options.get("env_file") or options.get("lifespan") == "off":
            native.gap("uvicorn is given an option that changes start-up")


class Server:
    def __init__(self, config: Value) -> None:
        self.config = config

    def run(self, sockets: Value = None) -> None:
        app = self.config.app
        if native.known(app) and isinstance(app, str):
            module, _, name = app.partition(":")
            app = getattr(import_module(module), name)
        host(app() if self.config._factory else app)

    async def serve(self, sockets: Value = None) -> None:
        Server.run(self)


def run(app: Value, **options: Value) -> None:
    Server(Config(app, **options)).run()
