import native
from native import Value


def dedent(text: str) -> Value:
    lines = [line if line.strip(" \t") else "" for line in text.split("\n")]
    if not native.known(text):
        return text
    margins = [line[: len(line) - len(line.lstrip(" \t"))] for line in lines if line]
    margin = min(margins, default="")
    while not all(other.startswith(margin) for other in margins):
        margin = margin[:-1]
    return "\n".join([line[len(margin) :] for line in lines])


def indent(text: str, prefix: str) -> str:
    return "".join([prefix + line if line.strip() else line for line in text.splitlines(True)])
