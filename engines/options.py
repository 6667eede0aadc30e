"""Settings that only some tasks have, declared in resources/options/*.toml."""

import math
from functools import cache

import msgspec
from msgspec import Struct

from engines.i18n import Bilingual
from resources import merged_tables

OptionValue = str | int | float


class Option(Struct, frozen=True, forbid_unknown_fields=True):
    title: Bilingual
    default: OptionValue  # It also gives the type.
    choices: dict[str, Bilingual] = {}
    low: float = -math.inf
    high: float = math.inf
    hint: Bilingual | None = None

    def parse(self, given: object) -> OptionValue:
        """Raises ValidationError, as the other settings do."""
        value: OptionValue = msgspec.convert(given, type(self.default), strict=False)
        if isinstance(value, str):
            value = value.strip().lower() if self.choices else value
            if self.choices and value not in self.choices:
                raise msgspec.ValidationError(" | ".join(self.choices))
        elif not self.low <= value <= self.high:
            raise msgspec.ValidationError(f"{self.low:g} – {self.high:g}")
        return value


@cache
def all_options() -> dict[str, Option]:
    return merged_tables("options", Option)
