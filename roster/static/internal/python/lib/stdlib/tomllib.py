import native
from _files import text_of
from native import Value


def load(source: Value) -> Value:
    return native.toml(text_of(source))


loads = load
