import re


def fnmatch(name, pattern):
    for special in "\\.+(){}^$|":
        pattern = pattern.replace(special, "\\" + special)
    return re.fullmatch(pattern.replace("*", ".*").replace("?", ".").replace("[!", "[^"), name, re.DOTALL) is not None


fnmatchcase = fnmatch


def filter(names, pattern):
    return [name for name in names if fnmatch(name, pattern)]
