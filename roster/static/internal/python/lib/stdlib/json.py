import native
from _exceptions import JSONDecodeError
from _files import text_of
from native import Value

__submodules__ = "decoder"


def load(source: Value) -> Value:
    return native.json(text_of(source))


loads = load


def dumps(value: Value, *, indent: Value = None, sort_keys: bool = False, separators: Value = None, ensure_ascii: bool = True,
          default: Value = None) -> Value:
    comma, colon = separators or ("," if indent is not None else ", ", ": ")

    step = indent if isinstance(indent, str) else " " * (indent or 0)

    def enclose(opening: str, parts: Value, closing: str, margin: str) -> Value:
        if indent is None or not parts:
            return opening + comma.join(parts) + closing
        inner = margin + step
        return opening + inner + (comma + inner).join(parts) + margin + closing

    def write(value: Value, margin: str) -> Value:
        inner = margin + step
        if not native.known(value):
            return str(value)
        if isinstance(value, dict):
            keys = sorted(value) if sort_keys else value
            entries = [write(key if isinstance(key, str) else write(key, ""), "") + colon + write(value[key], inner) for key in keys]
            return enclose("{", entries, "}", margin)
        if isinstance(value, list):
            return enclose("[", [write(element, inner) for element in value], "]", margin)
        return native.quote(value, ensure_ascii) if isinstance(value, str) else "null" if value is None else repr(value).lower()

    if default is not None or not native.is_json(value):
        return str(native.undecided("how a value is turned into JSON", value))
    return write(native.plain(value), "\n")


def dump(value: Value, file: Value, **options: Value) -> None:
    file.write(dumps(value, **options))
