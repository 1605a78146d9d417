"""Checks on arguments, worded one way: the argument, the value and what would work."""

import difflib
import inspect
import math
import reprlib
from collections.abc import Callable, Iterable
from itertools import islice
from numbers import Real
from typing import Any

import numpy as np

_SHORT = reprlib.Repr()
_SHORT.maxstring = _SHORT.maxother = 80


def show(value: object) -> str:
    return _SHORT.repr(value)


def some(values: Iterable[object], most: int = 5) -> str:
    """The first few of `values`, for a message."""
    first = [show(value) for value in islice(values, most + 1)]
    return ", ".join(first[:most]) + (", ..." if len(first) > most else "")


def suggest(name: object, known: Iterable[object]) -> str:
    """A sentence that offers the nearest of the `known` names, or else lists them."""
    names = {str(option).lower(): option for option in known}
    if nearest := difflib.get_close_matches(str(name).lower(), names, n=1):
        return f"Did you mean {names[nearest[0]]!r}?"
    return f"Choose from {some(names.values())}."


def is_number(value: object) -> bool:
    if isinstance(value, bool):
        return False
    # The first two are far quicker to recognise.
    return isinstance(value, (int, float, Real)) and math.isfinite(value)


def true_or_false(name: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name}={show(value)} won't work: give True or False.")
    return bool(value)


def whole_number(name: str, value: Any, *, least: float = 1) -> int:
    if not is_number(value) or value != int(value) or value < least:
        bound = f" of {least} or more" if least > -math.inf else ""
        raise ValueError(
            f"{name}={show(value)} won't work: give a whole number{bound}."
        )
    return int(value)


def number(name: str, value: Any, *, most: float = math.inf) -> float:
    if not is_number(value) or not 0 <= value <= most:
        bound = f"from 0 to {most}" if most < math.inf else "of 0 or more"
        raise ValueError(f"{name}={show(value)} won't work: give a number {bound}.")
    return float(value)


def function(
    name: str, value: Any, takes: tuple[str, ...], factories: Iterable[Any]
) -> Callable[..., Any]:
    """`value`, if it is a plain function of `takes`, and none of the `factories`."""
    wanted, label = (
        f"a function f({', '.join(takes)})",
        getattr(value, "__name__", type(value).__name__),
    )
    if any(value is factory for factory in factories):
        raise TypeError(
            f"{name}={label} has not been called. Pass {label}(...), with its "
            "arguments."
        )
    if not callable(value):
        # Only the type is shown, as a key is easily passed in the wrong place.
        raise TypeError(
            f"{name} won't work: it is a {type(value).__name__}, and must be {wanted}."
        )
    is_async = (inspect.iscoroutinefunction, inspect.isasyncgenfunction)
    if any(check(part) for check in is_async for part in (value, type(value).__call__)):
        raise TypeError(
            f"{name}={label} is async. Give a plain {wanted[2:]}; concurrency= makes "
            "calls overlap."
        )
    try:
        inspect.signature(value, follow_wrapped=False).bind(*takes)
    except ValueError:  # Some built-in functions, such as int, have no signature.
        pass
    except TypeError as error:
        raise TypeError(
            f"{name}={label} won't work ({error}): give {wanted}."
        ) from None
    checked: Callable[..., Any] = value
    return checked
