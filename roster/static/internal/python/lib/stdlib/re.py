import native
from native import Function, Iterator, Value

I = IGNORECASE = 2
M = MULTILINE = 8
S = DOTALL = 16
U = UNICODE = 32
X = VERBOSE = 64
A = ASCII = 256


class Match:
    def __init__(self, string: str, names: list[str], spans: Value) -> None:
        self.string, self._names, self._spans = string, names, spans

    def span(self, group: Value = 0) -> tuple[Value, ...]:
        i = self._names.index(group) if isinstance(group, str) else group
        return self._spans[2 * i], self._spans[2 * i + 1]

    def start(self, group: Value = 0) -> Value:
        return self.span(group)[0]

    def end(self, group: Value = 0) -> Value:
        return self.span(group)[1]

    def __getitem__(self, group: Value, default: Value = None) -> Value:
        start, end = self.span(group)
        return default if start < 0 else self.string[start:end]

    def group(self, first: Value = 0, *more: Value) -> Value:
        return tuple([self[group] for group in (first, *more)]) if more else self[first]

    def groups(self, default: Value = None) -> tuple[Value, ...]:
        return tuple([self.__getitem__(i, default) for i in range(1, len(self._names))])

    def groupdict(self, default: Value = None) -> dict[Value, Value]:
        return {name: self.__getitem__(name, default) for name in self._names if name}

    def expand(self, template: str) -> Value:
        if "\\" not in template:
            return template

        def escaped(match: Value) -> Value:
            name = match[1] or match[2]
            if name:
                return self.__getitem__(int(name) if name.isdigit() else name, "")
            return {"n": "\n", "t": "\t", "r": "\r", "\\": "\\"}.get(match[3], match[0])

        return sub(r"\\(?:(\d+)|g<(\w+)>|(.))", escaped, template)


class Pattern:
    __fixed__ = True

    def __init__(self, pattern: str, flags: int) -> None:
        if native.known(pattern) and not isinstance(pattern, str):
            native.undecided("a pattern that is no string")
        self.pattern, self.flags = pattern, flags

    def __plain__(self) -> Value:
        return self.pattern

    def _matches(self, string: str, count: Value = -1, before: str = "", after: str = "") -> list[Value]:
        found = native.match_all(self.pattern, string, count, self.flags, before, after)
        if not native.known(found):
            return native.unknown("a regular expression that is not understood", string, self.pattern)
        return [Match(string, found[0], spans) for spans in found[1:]]

    def _first(self, string: str, before: str = "", after: str = "") -> Value:
        matches = self._matches(string, 1, before, after)
        return matches if not native.known(matches) else matches[0] if matches else None

    def search(self, string: str) -> Value:
        return self._first(string)

    def match(self, string: str) -> Value:
        return self._first(string, r"\A")

    def fullmatch(self, string: str) -> Value:
        return self._first(string, r"\A", r"\z")

    def finditer(self, string: str) -> Iterator[Value]:
        return iter(self._matches(string))

    def findall(self, string: str) -> list[Value]:
        found = [(match[0], match.groups("")) for match in self._matches(string)]
        return [whole if not groups else groups[0] if len(groups) == 1 else groups for whole, groups in found]

    def _replace(self, string: str, count: int, replacements: Value) -> Value:
        matches = self._matches(string, count or -1)
        if not native.known(matches):
            return matches
        parts, at = [], 0
        for match in matches:
            parts += [string[at : match.start()], *replacements(match)]
            at = match.end()
        return parts + [string[at:]]

    def split(self, string: str, maxsplit: int = 0) -> Value:
        return self._replace(string, maxsplit, Match.groups)

    def sub(self, repl: Value, string: str, count: int = 0) -> str:
        return "".join(self._replace(string, count, lambda match: [repl(match) if callable(repl) else match.expand(repl)]))


def compile(pattern: str, flags: int = 0) -> Value:
    return pattern if native.known(pattern) and isinstance(pattern, Pattern) else Pattern(pattern, flags)


def _shortcut(method: Value) -> Function:
    return lambda pattern, string, flags=0: method(compile(pattern, flags), string)


search, match, fullmatch = _shortcut(Pattern.search), _shortcut(Pattern.match), _shortcut(Pattern.fullmatch)
finditer, findall = _shortcut(Pattern.finditer), _shortcut(Pattern.findall)


def split(pattern: str, string: str, maxsplit: int = 0, flags: int = 0) -> Value:
    return compile(pattern, flags).split(string, maxsplit)


def sub(pattern: str, repl: Value, string: str, count: int = 0, flags: int = 0) -> str:
    return compile(pattern, flags).sub(repl, string, count)


def escape(pattern: str) -> Value:
    return sub(r"[\]\[\\.+*?(){}^$|&~#\s-]", lambda match: "\\" + match[0], pattern)
