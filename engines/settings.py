"""What `--set NAME=VALUE` can change. docs/command-line.md describes each setting."""

from collections.abc import Mapping
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from engines.errors import InputError
from engines.i18n import _


class Settings(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    # Reading the data
    id_column: str = ""
    input_column: str = ""
    reference_column: str = ""
    ability_column: str = ""
    output_column: str = ""
    classes: str = ""
    # Asking
    template: str = ""
    system: str = ""
    shots: Annotated[int, Meta(ge=0, le=100)] = 0
    examples: str = ""
    target_language: str = ""
    max_new_tokens: Annotated[int, Meta(ge=1, le=1_000_000)] | None = None
    temperature: Annotated[float, Meta(ge=0, le=2)] = 0.0
    top_p: Annotated[float, Meta(gt=0, le=1)] = 1.0
    # Marking
    match: Literal["exact", "contains"] = "exact"
    # Delivery
    concurrency: Annotated[int, Meta(ge=1, le=1024)] | None = None
    timeout: Annotated[float, Meta(gt=0, le=86_400)] = 300.0
    retries: Annotated[int, Meta(ge=0, le=20)] = 3
    token_limit_field: Literal["max_tokens", "max_completion_tokens"] = "max_tokens"


# These change how requests travel and not what is asked, so a test can resume with other values.
DELIVERY = ("concurrency", "timeout", "retries", "token_limit_field")


def with_delivery_of(settings: Settings, other: Settings) -> Settings:
    return msgspec.structs.replace(settings, **{name: getattr(other, name) for name in DELIVERY})


def parse_settings(values: Mapping[str, object]) -> Settings:
    for name, value in values.items():
        if name not in Settings.__struct_fields__:
            known = ", ".join(Settings.__struct_fields__)
            raise InputError(_("There is no setting “{name}”. The settings are: {known}.", name=name, known=known))
        try:
            msgspec.convert({name: value}, Settings, strict=False)
        except msgspec.ValidationError as error:
            cause = str(error).partition(" - at")[0]
            message = _("The setting {name} cannot be “{value}” ({cause}).", name=name, value=value, cause=cause)
            raise InputError(message) from None
    return msgspec.convert(values, Settings, strict=False)


def changed_settings(settings: Settings) -> dict[str, object]:
    """The settings that differ from their defaults."""
    defaults = msgspec.structs.asdict(Settings())
    return {name: value for name, value in msgspec.structs.asdict(settings).items() if value != defaults[name]}
