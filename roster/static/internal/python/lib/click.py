import inspect
import os
from enum import Enum
from functools import wraps

import native
from _options import command_line, is_true, longest, scan
from _versions import version_of
from native import Function, Value

__submodules__ = "core types exceptions decorators utils"

VERSION = version_of("click", (8, 2))
echo = secho = native.nothing
_contexts = []


class Sentinel:
    def __repr__(self) -> str:
        return "Sentinel.UNSET"


UNSET = Sentinel()


class ClickException(Exception): ...
class UsageError(ClickException): ...
class BadParameter(UsageError): ...
class Abort(RuntimeError): ...


class Exit(SystemExit):
    def __init__(self, code: int = 0) -> None:
        self.code = code


class ParameterSource(Enum):
    COMMANDLINE, ENVIRONMENT, DEFAULT, DEFAULT_MAP, PROMPT = range(5)


class ParamType:
    def convert(self, value: Value, param: Value, ctx: Value) -> Value:
        return value

    def fail(self, message: Value, param: Value = None, ctx: Value = None) -> None:
        raise BadParameter(message)


class _Simple(ParamType):
    def __init__(self, name: str, convert: Function) -> None:
        self.name, self._convert = name, convert

    def convert(self, value: Value, param: Value, ctx: Value) -> Value:
        return self._convert(value)


STRING, INT, FLOAT, UUID = _Simple("text", str), _Simple("integer", int), _Simple("float", float), _Simple("uuid", str)
BOOL = _Simple("boolean", lambda value: is_true(value) if isinstance(value, str) else bool(value))
UNPROCESSED = ParamType()


class Path(ParamType):
    def __init__(self, exists: bool = False, *, file_okay: bool = True, dir_okay: bool = True, readable: bool = True,
                 path_type: Value = None, resolve_path: bool = False) -> None:
        self._exists, self._type, self._resolve = exists, path_type or str, resolve_path

    def convert(self, value: Value, param: Value, ctx: Value) -> Value:
        if self._exists and not os.path.exists(value):
            self.fail("the path does not exist")
        return self._type(os.path.realpath(value) if self._resolve else value)


class Choice(ParamType):
    def __init__(self, choices: Value, case_sensitive: bool = True) -> None:
        self.choices, self.case_sensitive = tuple(choices), case_sensitive

    def convert(self, value: Value, param: Value, ctx: Value) -> Value:
        if not native.known(self.choices[0]) or not isinstance(value, str):
            return value
        for choice in self.choices:
            name = choice.name if isinstance(choice, Enum) else str(choice)
            if name == value or not self.case_sensitive and name.lower() == value.lower():
                return choice
        self.fail("not one of the choices")


def _type_of(given: Value, default: Value) -> Value:
    if given is None:
        given = type(default) if native.known(default) and type(default) in (bool, int, float) else str
    if not native.known(given):
        return _Simple("", given)
    if isinstance(given, ParamType):
        return given
    return {str: STRING, int: INT, float: FLOAT, bool: BOOL}.get(given) or _Simple("", given)


class Parameter:
    is_flag = count = False

    def __init__(self, param_decls: Value, type: Value = None, required: bool = False, default: Value = UNSET,
                 callback: Function | None = None, nargs: int = 1, multiple: bool = False, envvar: str | None = None,
                 expose_value: bool = True, is_eager: bool = False, metavar: str | None = None, show_default: Value = None,
                 show_envvar: bool = False, show_choices: bool = True, hidden: bool = False, prompt: bool = False, hide_input: bool = False,
                 confirmation_prompt: bool = False) -> None:
        names = [decl for decl in param_decls if not decl.startswith("-")]
        pairs = [[half.strip() for half in decl.split("/")] for decl in param_decls if decl.startswith("-")]
        self.opts, self.secondary_opts = [pair[0] for pair in pairs], [half for pair in pairs for half in pair[1:]]
        name = names[0] if names else ([flag for flag in self.opts if flag.startswith("--")] or self.opts)[0]
        self.name = name if names and pairs else name.lstrip("-").replace("-", "_").lower()
        self.prompt = prompt
        self.type, self.required, self.default = _type_of(type, default), required, default
        self.callback, self.nargs, self.multiple, self.envvar, self.expose_value = callback, nargs, multiple, envvar, expose_value

    def _resolve(self, ctx: Value, given: Value) -> Value:
        """Return the value for what the command line gives, which is a list."""
        source, many = ParameterSource.COMMANDLINE, self.multiple or self.nargs != 1
        names = [self.envvar] if isinstance(self.envvar, str) else [*(self.envvar or ())]
        if not names and self.opts and ctx.auto_envvar_prefix:
            names = [f"{ctx.auto_envvar_prefix}_{self.name}".upper()]
        for name in names:
            if not given and os.environ.get(name):
                source, given = ParameterSource.ENVIRONMENT, os.environ[name].split() if many else [os.environ[name]]
        if not given:
            source, default = ParameterSource.DEFAULT, (ctx.default_map or {}).get(self.name, self.default)
            default = default() if native.known(default) and inspect.isroutine(default) else default
            given = [] if default is UNSET or default is None else [*default] if many else [default]
        if self.prompt and source is ParameterSource.DEFAULT:
            native.gap("start-up asks for input")
        if self.required and not given:
            raise UsageError("a parameter is missing")
        values = [self.type.convert(value, self, ctx) for value in given]
        value = tuple(values) if many else values[-1] if values else None
        ctx._sources[self.name] = source
        return self.callback(ctx, self, value) if self.callback else value


class Argument(Parameter):
    def __init__(self, param_decls: Value, required: Value = None, **options: Value) -> None:
        if required is None:
            required = "default" not in options and options.get("nargs", 1) > 0
        super().__init__(param_decls, required=required, **options)


class Option(Parameter):
    def __init__(self, param_decls: Value, is_flag: bool = False, flag_value: Value = None, count: bool = False, help: str | None = None,
                 deprecated: bool = False, **options: Value) -> None:
        super().__init__(param_decls, **options)
        self.help, self.count, self.flag_value = help and inspect.cleandoc(help), count, flag_value
        self.is_flag = bool(is_flag or self.secondary_opts or flag_value is not None)
        if self.is_flag and flag_value is None:
            self.type, self.default = _Simple(BOOL.name, BOOL._convert), False if self.default is UNSET else self.default
        elif flag_value is not None:
            self.type, self.default = UNPROCESSED, flag_value if self.default is True else self.default
        elif count:
            self.type, self.default = INT, 0

    def _given(self, found: Value) -> list[Value]:
        uses = [use for use in found if use[0] in self.opts + self.secondary_opts]
        if not uses:
            # Of a pair of flags, the one that changes anything.
            name = longest(self.secondary_opts if self.secondary_opts and self.default is True else self.opts)
            value = native.option(name, self.is_flag or self.count, None)
            uses = [] if value is None else [(name, [value])]
        if self.count:
            return [len(uses)] if uses else []
        if self.flag_value is not None:
            return [self.flag_value for use in uses]
        if self.is_flag:
            return [flag in self.opts if self.secondary_opts else not self.default for flag, texts in uses]
        return [text for flag, texts in uses for text in texts]


class Context:
    def __init__(self, command: Value, parent: Value = None, obj: Value = None, auto_envvar_prefix: Value = None, default_map: Value = None,
                 help_option_names: Value = None, max_content_width: Value = None, show_default: Value = None,
                 ignore_unknown_options: bool = False, allow_extra_args: bool = False) -> None:
        self.command, self.parent, self.obj = command, parent, parent.obj if obj is None and parent else obj
        self.params, self.args, self.meta, self._sources = {}, [], {}, {}
        self.invoked_subcommand, self.resilient_parsing, self.default_map = None, False, default_map
        self.auto_envvar_prefix = auto_envvar_prefix
        if parent and parent.auto_envvar_prefix and not auto_envvar_prefix:
            self.auto_envvar_prefix = f"{parent.auto_envvar_prefix}_{command.name}".replace("-", "_")

    call_on_close = native.nothing

    def get_parameter_source(self, name: str) -> Value:
        return self._sources.get(name)

    def ensure_object(self, kind: Value) -> Value:
        if self.obj is None:
            self.obj = kind()
        return self.obj

    def invoke(self, callback: Value, /, *args: Value, **kwargs: Value) -> Value:
        if isinstance(callback, Command):
            for param in callback.params:
                if param.expose_value and param.name not in kwargs:
                    kwargs[param.name] = None if param.default is UNSET else param.default
            callback = callback.callback
        return callback(*args, **kwargs)

    def exit(self, code: int = 0) -> None:
        raise Exit(code)

    def fail(self, message: Value) -> None:
        raise UsageError(message)

    def abort(self) -> None:
        raise Abort()


class Command:
    def __init__(self, name: str | None = None, context_settings: Value = None, callback: Function | None = None, params: Value = None,
                 help: str | None = None, **options: Value) -> None:
        self.name, self.callback, self.params, self.help = name, callback, params or [], help
        self.context_settings = context_settings or {}

    def __call__(self, *args: Value, **kwargs: Value) -> Value:
        return self.main(*args, **kwargs)

    def main(self, args: Value = None, prog_name: Value = None, standalone_mode: bool = True, **settings: Value) -> Value:
        args = command_line(args)
        if not native.known(args):
            return native.unknown("", args)(self.callback, *[each.callback for each in self.__dict__.get("commands", {}).values()])
        result = self._run(args, None, settings)
        if standalone_mode:
            raise SystemExit(0)
        return result

    def _run(self, args: Value, parent: Value, settings: Value) -> Value:
        ctx = Context(self, parent, **{**self.context_settings, **settings})
        if not native.known(ctx):
            native.gap("a command has settings that are not understood")
        _contexts.append(ctx)
        self.parse_args(ctx, args)
        return self.invoke(ctx)

    def parse_args(self, ctx: Value, args: Value) -> Value:
        for param in self.params:
            if not native.known(param):
                native.gap("a command has an option that was not read", param)
        options = [param for param in self.params if native.known(param) and isinstance(param, Option)]
        arities = {flag: 0 if o.is_flag or o.count else 1 for o in options for flag in o.opts + o.secondary_opts}
        found, rest = scan(args, arities, isinstance(self, Group))
        if not native.known(found) or any(option.nargs != 1 for option in options) and args:
            native.gap("the command line is not understood")
        for param in self.params:
            if isinstance(param, Option):
                given = param._given(found)
            else:
                given, rest = (rest, []) if param.nargs < 0 else (rest[: param.nargs], rest[param.nargs :])
            value = param._resolve(ctx, given)
            # Flags that share a name each give it one value.
            if param.expose_value and (given or ctx.params.get(param.name) is None):
                ctx.params[param.name] = value
        ctx.args = rest
        return rest

    def invoke(self, ctx: Value) -> Value:
        return self.callback(**ctx.params) if self.callback else None


class Group(Command):
    def __init__(self, name: str | None = None, commands: Value = None, invoke_without_command: bool = False, chain: bool = False,
                 **options: Value) -> None:
        super().__init__(name, **options)
        if chain:
            native.gap("start-up chains commands")
        self.commands = commands if isinstance(commands, dict) else {each.name: each for each in commands or ()}
        self.invoke_without_command = invoke_without_command

    def add_command(self, cmd: Value, name: str | None = None) -> Value:
        # One that was not read is only looked for where no other has the name.
        if native.known(cmd) or name:
            self.commands[name or cmd.name] = cmd
        else:
            self._unread = cmd
        return cmd

    _unread = None

    def command(self, *args: Value, **options: Value) -> Value:
        if args and callable(args[0]):
            return self.add_command(command(args[0]))
        return lambda function: self.add_command(command(*args, **options)(function))

    def group(self, *args: Value, **options: Value) -> Value:
        return self.command(*args, **{"cls": Group, **options})

    def get_command(self, ctx: Value, cmd_name: str) -> Value:
        return self.commands.get(cmd_name, self._unread)

    def invoke(self, ctx: Value) -> Value:
        if not ctx.args and self.invoke_without_command:
            return super().invoke(ctx)
        chosen = self.get_command(ctx, ctx.args[0]) if ctx.args else None
        if chosen is None:
            raise UsageError("no such command")
        ctx.invoked_subcommand = ctx.args[0]
        super().invoke(ctx)
        if not native.known(chosen):
            native.gap("the command that starts was not read", chosen)
        return chosen._run(ctx.args[1:], ctx, {})


def _default_name(function: Function) -> Value:
    name = function.__name__.lower().replace("_", "-")
    stem, _, suffix = name.rpartition("-")
    return stem if stem and suffix in ("command", "cmd", "group", "grp") and VERSION >= (8, 2) else name


def command(name: str | None = None, cls: Value = None, **options: Value) -> Value:
    if callable(name):
        return command(cls=cls)(name)

    def decorator(function: Function) -> Value:
        params = [*options.pop("params", ()), *reversed(getattr(function, "__click_params__", []))]
        options.setdefault("help", function.__doc__)
        return (cls or Command)(name=name or _default_name(function), callback=function, params=params, **options)

    return decorator


def group(name: str | None = None, cls: Value = None, **options: Value) -> Value:
    return command(name, cls or Group, **options)


def _attach(param: Value) -> Function:
    def decorator(target: Value) -> Value:
        if native.known(target) and isinstance(target, Command):
            target.params.append(param)
        else:
            target.__click_params__ = [*getattr(target, "__click_params__", []), param]
        return target

    return decorator


def option(*param_decls: Value, cls: Value = Option, **options: Value) -> Value:
    return _attach(cls(param_decls, **options))


def argument(*param_decls: Value, cls: Value = Argument, **options: Value) -> Value:
    return _attach(cls(param_decls, **options))


def version_option(*args: Value, **options: Value) -> Function:
    return lambda target: target


help_option = confirmation_option = version_option


def get_current_context(silent: bool = False) -> Value:
    return _contexts[-1] if _contexts else None


def pass_context(function: Function) -> Value:
    return wraps(function)(lambda *args, **kwargs: function(_contexts[-1], *args, **kwargs))


def pass_obj(function: Function) -> Value:
    return wraps(function)(lambda *args, **kwargs: function(_contexts[-1].obj, *args, **kwargs))
