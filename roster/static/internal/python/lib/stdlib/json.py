from _client import stdout
from _files import text_of

JSONDecodeError = JSONDecodeError
__submodules__ = "decoder"


def load(source):
    return native.json(text_of(source))


loads = load


def dumps(value, *, indent=None, sort_keys=False, separators=None, ensure_ascii=True, default=None):
    comma, colon = separators or ("," if indent is not None else ", ", ": ")

    step = indent if isinstance(indent, str) else " " * (indent or 0)

    def enclose(opening, parts, closing, margin):
        if indent is None or not parts:
            return opening + comma.join(parts) + closing
        inner = margin + step
        return opening + inner + (comma + inner).join(parts) + margin + closing

    def write(value, margin):
        inner = margin + step
        if not native.known(value):
            return str(value)
        if isinstance(value, dict):
            keys = sorted(value) if sort_keys else value
            return enclose("{", [write(key if isinstance(key, str) else write(key, ""), "") + colon + write(value[key], inner) for key in keys], "}", margin)
        if isinstance(value, list):
            return enclose("[", [write(element, inner) for element in value], "]", margin)
        return native.quote(value, ensure_ascii) if isinstance(value, str) else "null" if value is None else repr(value).lower()

    if default is not None or not native.is_json(value):
        return str(native.undecided("how a value is turned into JSON", value))
    data = native.plain(value)
    text = write(data, "\n")
    stdout.dumped = text, data
    return text


def dump(value, file, **options):
    file.write(dumps(value, **options))
