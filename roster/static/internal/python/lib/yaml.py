from _files import text_of


def safe_load(stream):
    return native.yaml(text_of(stream))
