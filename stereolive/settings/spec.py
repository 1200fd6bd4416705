"""How a setting is declared. The command line, the settings file and the window all read this."""

import math
from dataclasses import dataclass, field, fields
from functools import cache
from numbers import Integral, Real
from types import NoneType
from typing import Any, Literal, get_args, get_origin, get_type_hints

from stereolive.errors import SettingsError


def setting(
    default: Any,
    label: str,
    help: str,
    *,
    unit: str = "",
    limits: tuple[float, float] | None = None,
    log: bool = False,
) -> Any:
    """A field of a `Group`. Numbers need inclusive `limits`; `log` asks for a logarithmic slider."""
    described = {"label": label, "help": help, "unit": unit, "limits": limits, "log": log}
    return field(default=default, metadata=described)


@dataclass(frozen=True)
class Spec:
    """One setting, described."""

    name: str
    annotation: Any
    kind: type  # bool, int, float or str
    optional: bool  # None means "automatic" or "unknown"
    choices: tuple[Any, ...]
    default: Any
    label: str
    help: str
    unit: str
    limits: tuple[float, float] | None
    log: bool

    def checked(self, value: Any) -> Any:
        """`value` as this setting's own type, or a `SettingsError`."""
        if value is None and self.optional:
            return None
        if self.choices:
            value = value.lower() if isinstance(value, str) else value
            if value in self.choices and not isinstance(value, bool):
                return self.kind(value)
            wanted = "one of " + ", ".join(map(str, self.choices))
        elif self.kind in (int, float):
            low, high = self.limits or (-math.inf, math.inf)
            number = isinstance(value, Real | Integral) and not isinstance(value, bool)
            if number and low <= value <= high and (self.kind is float or value == int(value)):
                return self.kind(value)
            wanted = f"a {'whole ' * (self.kind is int)}number from {low:g} to {high:g} {self.unit}".strip()
        elif isinstance(value, self.kind):
            return value
        else:
            wanted = "true or false" if self.kind is bool else "text"
        raise SettingsError(f"{self.name} is {value!r}. Make it {wanted}.")


@cache
def specs(group: type) -> tuple[Spec, ...]:
    """The settings of a `Group` class, in the order declared."""
    hints, found = get_type_hints(group), []
    for entry in fields(group):
        hint = hints[entry.name]
        optional = NoneType in get_args(hint)
        core = get_args(hint)[0] if optional else hint
        choices = get_args(core) if get_origin(core) is Literal else ()
        kind = type(choices[0]) if choices else core
        found.append(Spec(entry.name, core, kind, optional, choices, entry.default, **entry.metadata))
    return tuple(found)


@dataclass(frozen=True)
class Group:
    """Related settings, checked when made."""

    def __post_init__(self) -> None:
        group: type = type(self)
        for spec in specs(group):
            object.__setattr__(self, spec.name, spec.checked(getattr(self, spec.name)))
