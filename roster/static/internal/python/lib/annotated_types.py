from native import Function, Value
from pydantic import Field


def _constraint(name: str) -> Function:
    return lambda value=None, **named: Field(**{name: named.get(name, value)})


Gt, Ge, Lt, Le = _constraint("gt"), _constraint("ge"), _constraint("lt"), _constraint("le")
MinLen, MaxLen, MultipleOf = _constraint("min_length"), _constraint("max_length"), _constraint("multiple_of")


def Len(min_length: int = 0, max_length: Value = None) -> Value:
    return Field(min_length=min_length or None, max_length=max_length)
