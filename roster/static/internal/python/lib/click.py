import inspect
import os
from enum import Enum
from functools import wraps

from _options import command_line, is_true, longest, scan
from _versions import version_of

__submodules__ = "core types exceptions decorators utils"

VERSION = version_of("click") or (8, 2)
echo = secho = native.nothing
_contexts = []


class Sentinel:
    def __repr__(self):
        return "Sentinel.UNSET"


UNSET = Sentinel()


class ClickException(Exception): ...
class UsageError(ClickException): ...
class BadParameter(UsageError): ...
class Abort(RuntimeError): ...


class Exit(SystemExit):
    def __init__(self, code=0):
        self.code = code


class ParameterSource(Enum):
    COMMANDLINE, ENVIRONMENT, DEFAULT, DEFAULT_MAP, PROMPT = range(5)


class ParamType:
    def convert(self, value, param, ctx):
        return value

    def fail(self, message, param=None, ctx=None):
        raise BadParameter(message)


class _Simple(ParamType):
    def __init__(self, name, convert):
        self.name, self._convert = name, convert

    def convert(self, value, param, ctx):
        return self._convert(value)


STRING, INT, FLOAT, UUID = _Simple("text", str), _Simple("integer", int), _Simple("float", float), _Simple("uuid", str)
BOOL = _Simple("boolean", lambda value: is_true(value) if isinstance(value, str) else bool(value))
UNPROCESSED = ParamType()


class Path(ParamType):
    def __init__(self, exists=False, *, file_okay=True, dir_okay=True, readable=True, path_type=None, resolve_path=False):
        self._exists, self._type, self._resolve = exists, path_type or str, resolve_path

    def convert(self, value, param, ctx):
        if self._exists and not os.path.exists(value):
            self.fail("the path does not exist")
        return self._type(os.path.realpath(value) if self._resolve else value)


class Choice(ParamType):
    def __init__(self, choices, case_sensitive=True):
        self.choices, self.case_sensitive = tuple(choices), case_sensitive

    def convert(self, value, param, ctx):
        if not native.known(self.choices[0]) or not isinstance(value, str):
            return value
        for choice in self.choices:
            name = choice.name if isinstance(choice, Enum) else str(choice)
            if name == value or not self.case_sensitive and name.lower() == value.lower():
                return choice
        self.fail("not one of the choices")


def _type_of(given, default):
    if given is None:
        given = type(default) if native.known(default) and type(default) in (bool, int, float) else str
    if not native.known(given):
        return _Simple("", given)
    if isinstance(given, ParamType):
        return given
    return {str: STRING, int: INT, float: FLOAT, bool: BOOL}.get(given) or _Simple("", given)


class Parameter:
    is_flag = count = False

    def __init__(self, param_decls, type=None, required=False, default=UNSET, callback=None, nargs=1, multiple=False,
                 envvar=None, expose_value=True, is_eager=False, metavar=None, show_default=None, show_envvar=False, show_choices=True,
                 hidden=False, prompt=False, hide_input=False, confirmation_prompt=False):
        names = [decl for decl in param_decls if not decl.startswith("-")]
        pairs = [[half.strip() for half in decl.split("/")] for decl in param_decls if decl.startswith("-")]
        self.opts, self.secondary_opts = [pair[0] for pair in pairs], [half for pair in pairs for half in pair[1:]]
        name = names[0] if names else ([flag for flag in self.opts if flag.startswith("--")] or self.opts)[0]
        self.name = name if names and pairs else name.lstrip("-").replace("-", "_").lower()
        self.prompt = prompt
        self.type, self.required, self.default = _type_of(type, default), required, default
        self.callback, self.nargs, self.multiple, self.envvar, self.expose_value = callback, nargs, multiple, envvar, expose_value

    def _resolve(self, ctx, given):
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
    def __init__(self, param_decls, required=None, **options):
        if required is None:
            required = "default" not in options and options.get("nargs", 1) > 0
        super().__init__(param_decls, required=required, **options)


class Option(Parameter):
    def __init__(self, param_decls, is_flag=False, flag_value=None, count=False, help=None, deprecated=False, **options):
        super().__init__(param_decls, **options)
        self.help, self.count, self.flag_value = help and inspect.cleandoc(help), count, flag_value
        self.is_flag = bool(is_flag or self.secondary_opts or flag_value is not None)
        if self.is_flag and flag_value is None:
            self.type, self.default = _Simple(BOOL.name, BOOL._convert), False if self.default is UNSET else self.default
        elif flag_value is not None:
            self.type, self.default = UNPROCESSED, flag_value if self.default is True else self.default
        elif count:
            self.type, self.default = INT, 0

    def _given(self, found):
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
    def __init__(self, command, parent=None, obj=None, auto_envvar_prefix=None, default_map=None, help_option_names=None,
                 max_content_width=None, show_default=None, ignore_unknown_options=False, allow_extra_args=False):
        self.command, self.parent, self.obj = command, parent, parent.obj if obj is None and parent else obj
        self.params, self.args, self.meta, self._sources = {}, [], {}, {}
        self.invoked_subcommand, self.resilient_parsing, self.default_map = None, False, default_map
        self.auto_envvar_prefix = auto_envvar_prefix
        if parent and parent.auto_envvar_prefix and not auto_envvar_prefix:
            self.auto_envvar_prefix = f"{parent.auto_envvar_prefix}_{command.name}".replace("-", "_")

    call_on_close = native.nothing

    def get_parameter_source(self, name):
        return self._sources.get(name)

    def ensure_object(self, kind):
        if self.obj is None:
            self.obj = kind()
        return self.obj

    def find_root(self):
        return self.parent.find_root() if self.parent else self

    def invoke(self, callback, /, *args, **kwargs):
        if isinstance(callback, Command):
            for param in callback.params:
                if param.expose_value and param.name not in kwargs:
                    kwargs[param.name] = None if param.default is UNSET else param.default
            callback = callback.callback
        return callback(*args, **kwargs)

    def exit(self, code=0):
        raise Exit(code)

    def fail(self, message):
        raise UsageError(message)

    def abort(self):
        raise Abort()


class Command:
    def __init__(self, name=None, context_settings=None, callback=None, params=None, help=None, **options):
        self.name, self.callback, self.params, self.help = name, callback, params or [], help
        self.context_settings = context_settings or {}

    def __call__(self, *args, **kwargs):
        return self.main(*args, **kwargs)

    def main(self, args=None, prog_name=None, standalone_mode=True, **settings):
        args = command_line(args)
        if not native.known(args):
            return native.unknown("", args)(self.callback, *[each.callback for each in self.__dict__.get("commands", {}).values()])
        result = self._run(args, None, settings)
        if standalone_mode:
            raise SystemExit(0)
        return result

    def _run(self, args, parent, settings):
        ctx = Context(self, parent, **{**self.context_settings, **settings})
        if not native.known(ctx):
            native.gap("a command has settings that are not understood")
        _contexts.append(ctx)
        self.parse_args(ctx, args)
        return self.invoke(ctx)

    def parse_args(self, ctx, args):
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

    def invoke(self, ctx):
        return self.callback(**ctx.params) if self.callback else None


class Group(Command):
    def __init__(self, name=None, commands=None, invoke_without_command=False, chain=False, **options):
        super().__init__(name, **options)
        if chain:
            native.gap("start-up chains commands")
        self.commands = commands if isinstance(commands, dict) else {each.name: each for each in commands or ()}
        self.invoke_without_command = invoke_without_command

    def add_command(self, cmd, name=None):
        # One that was not read is only looked for where no other has the name.
        if native.known(cmd) or name:
            self.commands[name or cmd.name] = cmd
        else:
            self._unread = cmd
        return cmd

    _unread = None

    def command(self, *args, **options):
        if args and callable(args[0]):
            return self.add_command(command(args[0]))
        return lambda function: self.add_command(command(*args, **options)(function))

    def group(self, *args, **options):
        return self.command(*args, **{"cls": Group, **options})

    def get_command(self, ctx, cmd_name):
        return self.commands.get(cmd_name, self._unread)

    def list_commands(self, ctx):
        return sorted(self.commands)

    def invoke(self, ctx):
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


def _default_name(function):
    name = function.__name__.lower().replace("_", "-")
    stem, _, suffix = name.rpartition("-")
    return stem if stem and suffix in ("command", "cmd", "group", "grp") and VERSION >= (8, 2) else name


def command(name=None, cls=None, **options):
    if callable(name):
        return command(cls=cls)(name)

    def decorator(function):
        params = [*options.pop("params", ()), *reversed(getattr(function, "__click_params__", []))]
        options.setdefault("help", function.__doc__)
        return (cls or Command)(name=name or _default_name(function), callback=function, params=params, **options)

    return decorator


def group(name=None, cls=None, **options):
    return command(name, cls or Group, **options)


def _attach(param):
    def decorator(target):
        if native.known(target) and isinstance(target, Command):
            target.params.append(param)
        else:
            target.__click_params__ = [*getattr(target, "__click_params__", []), param]
        return target

    return decorator


def option(*param_decls, cls=Option, **options):
    return _attach(cls(param_decls, **options))


def argument(*param_decls, cls=Argument, **options):
    return _attach(cls(param_decls, **options))


def version_option(*args, **options):
    return lambda target: target


help_option = confirmation_option = version_option


def get_current_context(silent=False):
    return _contexts[-1] if _contexts else None


def pass_context(function):
    return wraps(function)(lambda *args, **kwargs: function(_contexts[-1], *args, **kwargs))


def pass_obj(function):
    return wraps(function)(lambda *args, **kwargs: function(_contexts[-1].obj, *args, **kwargs))
