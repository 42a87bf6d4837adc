I = IGNORECASE = 2
M = MULTILINE = 8
S = DOTALL = 16
U = UNICODE = 32
X = VERBOSE = 64
A = ASCII = 256


class Match:
    def __init__(self, string, names, spans):
        self.string, self._names, self._spans = string, names, spans

    def span(self, group=0):
        i = self._names.index(group) if isinstance(group, str) else group
        return self._spans[2 * i], self._spans[2 * i + 1]

    def start(self, group=0):
        return self.span(group)[0]

    def end(self, group=0):
        return self.span(group)[1]

    def __getitem__(self, group, default=None):
        start, end = self.span(group)
        return default if start < 0 else self.string[start:end]

    def group(self, first=0, *more):
        return tuple([self[group] for group in (first, *more)]) if more else self[first]

    def groups(self, default=None):
        return tuple([self.__getitem__(i, default) for i in range(1, len(self._names))])

    def groupdict(self, default=None):
        return {name: self.__getitem__(name, default) for name in self._names if name}

    def expand(self, template):
        if "\\" not in template:
            return template

        def escaped(match):
            name = match[1] or match[2]
            if name:
                return self.__getitem__(int(name) if name.isdigit() else name, "")
            return {"n": "\n", "t": "\t", "r": "\r", "\\": "\\"}.get(match[3], match[0])

        return sub(r"\\(?:(\d+)|g<(\w+)>|(.))", escaped, template)


class Pattern:
    __fixed__ = True

    def __init__(self, pattern, flags):
        if native.known(pattern) and not isinstance(pattern, str):
            native.undecided("a pattern that is no string")
        self.pattern, self.flags = pattern, flags

    def __plain__(self):
        return self.pattern

    def _matches(self, string, count=-1, before="", after=""):
        found = native.match_all(self.pattern, string, count, self.flags, before, after)
        if not native.known(found):
            return native.unknown("a regular expression that is not understood", string, self.pattern)
        return [Match(string, found[0], spans) for spans in found[1:]]

    def _first(self, string, before="", after=""):
        matches = self._matches(string, 1, before, after)
        return matches if not native.known(matches) else matches[0] if matches else None

    def search(self, string):
        return self._first(string)

    def match(self, string):
        return self._first(string, r"\A")

    def fullmatch(self, string):
        return self._first(string, r"\A", r"\z")

    def finditer(self, string):
        return iter(self._matches(string))

    def findall(self, string):
        found = [(match[0], match.groups("")) for match in self._matches(string)]
        return [whole if not groups else groups[0] if len(groups) == 1 else groups for whole, groups in found]

    def _replace(self, string, count, replacements):
        matches = self._matches(string, count or -1)
        if not native.known(matches):
            return matches
        parts, at = [], 0
        for match in matches:
            parts += [string[at : match.start()], *replacements(match)]
            at = match.end()
        return parts + [string[at:]]

    def split(self, string, maxsplit=0):
        return self._replace(string, maxsplit, Match.groups)

    def sub(self, repl, string, count=0):
        return "".join(self._replace(string, count, lambda match: [repl(match) if callable(repl) else match.expand(repl)]))


def compile(pattern, flags=0):
    return pattern if native.known(pattern) and isinstance(pattern, Pattern) else Pattern(pattern, flags)


def _shortcut(method):
    return lambda pattern, string, flags=0: method(compile(pattern, flags), string)


search, match, fullmatch = _shortcut(Pattern.search), _shortcut(Pattern.match), _shortcut(Pattern.fullmatch)
finditer, findall = _shortcut(Pattern.finditer), _shortcut(Pattern.findall)


def split(pattern, string, maxsplit=0, flags=0):
    return compile(pattern, flags).split(string, maxsplit)


def sub(pattern, repl, string, count=0, flags=0):
    return compile(pattern, flags).sub(repl, string, count)


def escape(pattern):
    return sub(r"[\]\[\\.+*?(){}^$|&~#\s-]", lambda match: "\\" + match[0], pattern)
