"""Packages to which a new module is added just by being there."""

import pkgutil
from functools import cache
from importlib import import_module
from typing import Any


@cache
def modules_of(package: str) -> tuple[Any, ...]:
    """In order of name."""
    names = sorted(module.name for module in pkgutil.iter_modules(import_module(package).__path__))
    return tuple(import_module(f"{package}.{name}") for name in names)
