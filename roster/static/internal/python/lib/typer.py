"""typer builds click commands from signatures."""

import inspect
from typing import Annotated, Literal, Union, get_args, get_origin

import click
from click import Abort, BadParameter, Context, Exit, echo, secho

__submodules__ = "main models"


class Option:
    def __init__(self, default=..., *flags, **options):
        self.default, self.flags, self.options = default, flags, options
        for name in options.keys() & {"parser", "click_type", "count", "prompt", "flag_value", "resolve_path", "clamp"}:
            native.gap(f"a command-line option has {name}, which is not understood")


class Argument(Option): ...


def _parameter(p):
    annotation, default, info = p.annotation, ... if p.default is p.empty else p.default, None
    flags = []
    if get_origin(annotation) is Annotated:
        annotation, *metadata = get_args(annotation)
        for each in metadata:
            if native.known(each) and isinstance(each, Option):
                info, flags = each, [flag for flag in (each.default, *each.flags) if flag is not ...]
    if native.known(default) and isinstance(default, Option):
        info, flags, default = default, [*default.flags], default.default
    missing = native.known(default) and default is ...
    info = info or (Argument() if missing else Option())
    if get_origin(annotation) is Union:
        annotation = get_args(annotation)[0]
    many = get_origin(annotation) is list
    annotation = get_args(annotation)[0] if many else annotation
    if annotation is p.empty or get_origin(annotation) is Literal:
        annotation = None
    default = info.options.get("default_factory", click.UNSET if missing else default)
    options = {"type": annotation, "default": default, "required": default is click.UNSET, "envvar": info.options.get("envvar")}
    if isinstance(info, Argument):
        return click.Argument([p.name], nargs=-1 if many else 1, **options)
    name = p.name.replace("_", "-")
    is_flag = native.known(annotation) and annotation is bool
    flags = flags or [f"--{name}/--no-{name}" if is_flag else f"--{name}"]
    option = click.Option([p.name, *flags], is_flag=is_flag, multiple=many, **options)
    if is_flag and not option.secondary_opts:
        option.flag_value = True
    if "callback" in info.options:
        option.callback = lambda ctx, param, value: _call_back(info.options["callback"], ctx, param, value)
    return option


def _call_back(callback, ctx, param, value):
    count = len(inspect.signature(callback).parameters)
    return callback(*[ctx, param][: count - 1], value) if count else callback()


def _command(cls, name, function, **options):
    parameters = inspect.signature(function).parameters.values() if function else []
    contexts = [p.name for p in parameters if native.known(p.annotation) and p.annotation is Context]
    params = [_parameter(p) for p in parameters if p.name not in contexts]

    def callback(**values):
        for param in params:
            if param.multiple or param.nargs < 0:
                values[param.name] = [*values[param.name]] or (None if param.default is None else [])
        return function and function(**values, **dict.fromkeys(contexts, click.get_current_context()))

    return cls(name, callback=callback, params=params, **options)


class Typer:
    def __init__(self, *, name=None, callback=None, invoke_without_command=False, **options):
        if options.get("chain") or "auto_envvar_prefix" in (options.get("context_settings") or ()) or options.get("cls"):
            native.gap("a command has settings that are not understood")
        self._name, self._callback, self._alone = name, callback, invoke_without_command
        self._commands, self._groups = {}, []

    def command(self, name=None, **options):
        def decorator(function):
            self._commands[name or function.__name__.lower().replace("_", "-")] = function
            return function

        return decorator

    def callback(self, *, invoke_without_command=False, **options):
        def decorator(function):
            self._callback, self._alone = function, self._alone or invoke_without_command
            return function

        return decorator

    def add_typer(self, typer_instance, *, name=None, **options):
        self._groups.append((name, typer_instance))

    def _group(self, name):
        group = _command(click.Group, name, self._callback, invoke_without_command=self._alone)
        for key, function in self._commands.items():
            group.add_command(_command(click.Command, key, function))
        for key, inner in self._groups:
            inner = inner._group(key or inner._name)
            if native.known(inner) and inner.name is None:
                group.commands.update(inner.commands)
            else:
                group.add_command(inner, key)
        return group

    def __call__(self, *args, **kwargs):
        group = self._group(self._name)
        single = len(self._commands) == 1 and not self._groups and self._callback is None
        return ([*group.commands.values()][0] if single else group)(*args, **kwargs)


def run(function):
    _command(click.Command, None, function)()
