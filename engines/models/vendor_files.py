"""The TOML files that describe a vendor's own API or program."""

from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from engines.files import read_structured

Input = Literal["text", "image", "audio", "video"]


class ReplyPaths(Struct, frozen=True, forbid_unknown_fields=True):
    """Paths into the JSON reply, such as `result.choices.0.text`. With no `output`, the whole body is the output."""

    output: str = ""
    error: str = ""  # Anything but nothing, false, 0 or `no_error` there is a fault.
    no_error: str | int = 0
    finish: str = ""
    cut_off: tuple[str | bool, ...] = ("length", True)  # the values at `finish` for a reply that hit its limit


class VendorApi(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    url: str
    body: dict[str, Any]
    encoding: Literal["json", "form"] = "json"
    headers: dict[str, str] | None = None
    query: dict[str, str] = {}
    reply: ReplyPaths = ReplyPaths()
    inputs: tuple[Input, ...] = ("text",)


class VendorProgram(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    command: Annotated[tuple[str, ...], Meta(min_length=1)]
    files: tuple[str, ...] = ()  # patterns for its weights and the like, which are hashed with it
    environment: tuple[str, ...] = ()  # patterns for further variables that it may see
    inputs: tuple[Input, ...] = ("text",)


def has_key(path: Path, key: str) -> bool:
    return path.is_file() and path.suffix.lower() == ".toml" and key in read_structured(path, dict[str, Any])
