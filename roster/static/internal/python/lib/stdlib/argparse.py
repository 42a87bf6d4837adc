from types import SimpleNamespace

import native
from _options import command_line, longest, scan
from native import Self, Value

SUPPRESS = "==SUPPRESS=="
OPTIONAL, ZERO_OR_MORE, ONE_OR_MORE, REMAINDER = "?", "*", "+", "..."
_FLAGS = ("store_true", "store_false", "store_const", "append_const", "count", "help", "version")


class ArgumentTypeError(Exception): ...
class BooleanOptionalAction: ...


class Namespace(SimpleNamespace):
    __others__ = ""

    def __contains__(self, name: str) -> bool:
        return name in self.__dict__


class _Argument:
    def __init__(self, *flags: Value, action: str = "store", nargs: Value = None, const: Value = None, type: Value = None,
                 required: bool = False, dest: str | None = None, choices: Value = None, **options: Value) -> None:
        self.option_strings = [flag for flag in flags if flag.startswith("-")]
        long = [flag for flag in self.option_strings if flag.startswith("--")]
        self.dest = dest or ((long or flags)[0].lstrip("-").replace("-", "_") if self.option_strings else flags[0])
        self.action, self.nargs, self.type, self.required = action, nargs, type or str, required
        self.choices = choices
        self.is_flag = action in _FLAGS or action is BooleanOptionalAction
        self.const = {"store_true": True, "store_false": False}.get(action, const)
        self.default = options.get("default", {"store_true": False, "store_false": True}.get(action))
        if action is BooleanOptionalAction:
            self.option_strings += ["--no-" + flag[2:] for flag in long]

    def arity(self) -> Value:
        return 0 if self.is_flag else 1 if self.nargs in (None, 1) else None

    def apply(self, old: Value, flag: str, texts: list[str]) -> Value:
        if not isinstance(self.action, str):
            if self.action is BooleanOptionalAction:
                return not flag.startswith("--no-")
            return native.gap("a command-line option has an action of its own")
        if self.action in ("help", "version"):
            raise SystemExit(0)
        if self.action == "count":
            return (old or 0) + 1
        value: Value = [self.type(text) for text in texts]
        if self.choices is not None and not all(each in self.choices for each in value if native.known(each)):
            raise SystemExit(2)
        if self.is_flag or self.nargs in (None, "?"):
            value = value[0] if value else self.const
        if self.action.startswith("append"):
            return [*(old or ()), value]
        return [*(old or ()), *value] if self.action == "extend" else value

    def uses(self, found: Value) -> Value:
        """Return the uses to go on with, which a run may take to be others."""
        name = longest([flag for flag in self.option_strings if not flag.startswith("--no-")] or self.option_strings)
        mine = [(flag, texts) for flag, texts in found if flag in self.option_strings]
        if mine or self.action in ("help", "version"):
            return mine
        value = native.option(name, self.is_flag, None)
        return [] if value is None else [(name, [] if self.is_flag else [value])]


class _Commands:
    def __init__(self, dest: str | None = None, required: bool = False, **options: Value) -> None:
        self.dest, self.required, self.choices = dest, required, {}

    def add_parser(self, name: str, *, aliases: Value = (), help: str | None = None, **options: Value) -> Value:
        parser = ArgumentParser(**options)
        self.choices.update(dict.fromkeys([name, *aliases], parser))
        return parser


class ArgumentParser:
    print_help = print_usage = native.nothing

    def __init__(self, prog: str | None = None, usage: str | None = None, description: str | None = None, epilog: str | None = None,
                 parents: Value = (), formatter_class: Value = None, *, add_help: bool = True, allow_abbrev: bool = True,
                 conflict_handler: Value = None) -> None:
        self._actions = [argument for parent in parents for argument in parent._actions]
        self._defaults = {}
        self._commands: _Commands | None = None

    def add_argument(self, *flags: Value, **options: Value) -> Value:
        self._actions.append(_Argument(*flags, **options))
        if "default" in options:
            self._defaults.pop(self._actions[-1].dest, None)
        return self._actions[-1]

    def add_argument_group(self, *args: Value, **options: Value) -> Self:
        return self

    add_mutually_exclusive_group = add_argument_group

    def add_subparsers(self, **options: Value) -> Value:
        self._commands = _Commands(**options)
        return self._commands

    def set_defaults(self, **defaults: Value) -> None:
        self._defaults.update(defaults)

    def get_default(self, dest: str) -> Value:
        return self._defaults.get(dest, {argument.dest: argument.default for argument in self._actions}.get(dest))

    def exit(self, status: int = 0, message: Value = None) -> None:
        raise SystemExit(status)

    def error(self, message: Value) -> None:
        raise SystemExit(2)

    def parse_args(self, args: Value = None, namespace: Value = None) -> Value:
        namespace, rest = self.parse_known_args(args, namespace)
        if native.known(rest) and rest:
            self.error("an argument is not recognized")
        return namespace

    def parse_known_args(self, args: Value = None, namespace: Value = None) -> tuple[Value, ...]:
        args = command_line(args)
        if not native.known(args):
            return args, args
        namespace = Namespace() if namespace is None else namespace
        arities = {flag: argument.arity() for argument in self._actions for flag in argument.option_strings}
        found, rest = scan(args, arities, self._commands is not None)
        if not native.known(found):
            return found, found
        values = namespace.__dict__
        for argument in self._actions:
            default = self._defaults.get(argument.dest, argument.default)
            if argument.dest not in values and not (native.known(default) and default == SUPPRESS):
                convert = native.known(default) and isinstance(default, str) and not argument.is_flag
                values[argument.dest] = argument.type(default) if convert else default
        for name, default in self._defaults.items():
            values.setdefault(name, default)
        for argument in self._actions:
            uses = argument.uses(found) if argument.option_strings else self._take(argument, rest)
            if argument.required and not uses:
                self.error("an option is required")
            for flag, texts in uses:
                values[argument.dest] = argument.apply(values.get(argument.dest), flag, texts)
        return namespace, self._descend(values, rest)

    def _take(self, argument: Value, rest: list[str]) -> list[Value]:
        operands = [arg for arg in rest if argument.nargs == REMAINDER or not arg.startswith("-")]
        texts = operands[: argument.nargs if isinstance(argument.nargs, int) else 1 if argument.nargs in (None, "?") else None]
        for text in texts:
            rest.remove(text)
        if not texts and argument.nargs in (None, "+"):
            self.error("an argument is required")
        return [("", texts)] if texts or argument.nargs != "?" and argument.default is None else []

    def _descend(self, values: Value, rest: list[str]) -> Value:
        commands = self._commands
        if commands is None:
            return rest
        name = rest[0] if rest and rest[0] in commands.choices else None
        if commands.dest:
            values[commands.dest] = name
        if name is None:
            return self.error("a command is required") if commands.required else rest
        inner, rest = commands.choices[name].parse_known_args(rest[1:])
        values.update(inner.__dict__)
        return rest
