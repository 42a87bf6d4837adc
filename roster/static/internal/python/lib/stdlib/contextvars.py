class ContextVar:
    def __init__(self, name, **options):
        self.name, self._values = name, [options["default"]] if "default" in options else []

    def get(self, *default):
        values = [*self._values, *default]
        if not values:
            raise LookupError(self.name)
        return values[0]

    def set(self, value):
        token, self._values = self._values, [value]
        return token

    def reset(self, token):
        self._values = token
