import re

from native import Value


def to_pascal(snake: str) -> str:
    return re.sub("(?<=[0-9A-Za-z])_(?=[0-9A-Z])", "", snake.title())


def to_camel(snake: str) -> Value:
    if re.match("^[a-z]+[A-Za-z0-9]*$", snake) and not re.search(r"\d[a-z]", snake):
        return snake
    return re.sub("^_*[A-Z]", lambda match: match[0].lower(), to_pascal(snake))
