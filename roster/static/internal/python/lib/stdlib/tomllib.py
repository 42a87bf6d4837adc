from _files import text_of


def load(source):
    return native.toml(text_of(source))


loads = load
