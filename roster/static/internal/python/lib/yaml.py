import native
from _files import text_of
from native import Value


def safe_load(stream: Value) -> Value:
    return native.yaml(text_of(stream))
