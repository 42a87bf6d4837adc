"""What the argument parsers share."""

import sys

import native
from native import Value

TRUE, FALSE = ("true", "1", "yes", "on", "t", "y"), ("false", "0", "no", "off", "f", "n")


def scan(args: Value, arities: dict[str, Value], stop_at_operand: bool = False) -> tuple[Value, ...]:
    """Split a command line into the values of each option, and the rest.

    An option's arity is 0, 1 or, for any number of values, None.
    """
    uses, rest, args = [], [], [*args]
    while args:
        arg = args.pop(0)
        flag, equals, value = arg.partition("=")
        if arg == "--":
            return uses, rest + args
        if flag not in arities and arities.get(arg[:2]) and len(arg) > 2:
            flag, equals, value = arg[:2], "=", arg[2:]
        if flag not in arities and arg.startswith("-") and any(known.startswith(flag) or known == arg[:2] for known in arities):
            return native.undecided("an option that is shortened or joined to others"), rest
        if flag not in arities:
            rest.append(arg)
            if stop_at_operand and not arg.startswith("-"):
                return uses, rest + args
        elif equals or arities[flag] == 0:
            uses.append((flag, [value] if equals else []))
        else:
            values = [args.pop(0)] if arities[flag] and args else []
            while arities[flag] is None and args and not args[0].startswith("-"):
                values.append(args.pop(0))
            uses.append((flag, values))
    return uses, rest


def command_line(args: Value) -> Value:
    """Return the arguments to parse, or an unknown value if some are not known."""
    args = native.given_arguments(sys.argv[1:] if args is None else args)
    return args if native.exact(args) else native.unknown("the command line", *args)


def longest(flags: list[str]) -> Value:
    return max(flags, key=len)


def is_true(text: str) -> bool:
    return text.strip().lower() in TRUE
