import re

from native import Value


def fnmatch(name: str, pattern: str) -> bool:
    for special in "\\.+(){}^$|":
        pattern = pattern.replace(special, "\\" + special)
    return re.fullmatch(pattern.replace("*", ".*").replace("?", ".").replace("[!", "[^"), name, re.DOTALL) is not None


fnmatchcase = fnmatch


def filter(names: list[str], pattern: str) -> list[Value]:
    return [name for name in names if fnmatch(name, pattern)]
