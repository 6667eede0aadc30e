"""What a user may say about how a table is laid out. Whatever is left unsaid is recognised."""

from msgspec import Struct
from msgspec.structs import replace

from engines.settings import Settings

NO_COLUMN = "-"  # in place of a column's name: no column has the role, whatever the columns are called


class Layout(Struct, frozen=True, kw_only=True):
    columns: dict[str, str] = {}  # role to column
    sheet: str = ""
    has_header: bool = True  # Without one, the columns are #1, #2, …
    first_rows: int | None = None  # for a preview
    needs_media: bool = False  # Outputs made elsewhere can be scored without the files that a table names.


def with_settings(layout: Layout, settings: Settings) -> Layout:
    named = {
        role: name for role in ("id", "input", "reference", "ability") if (name := getattr(settings, f"{role}_column"))
    }
    return replace(layout, columns=named | layout.columns)
