"""For the formats that are one table."""

from pathlib import Path

from engines.datasets.folders import main_part, tables_in
from engines.datasets.tables import TABLE_SUFFIXES
from engines.files import format_suffix


def table_at(path: Path) -> Path | None:
    """The file itself, or a folder's main or only table."""
    if not path.is_dir():
        return path if format_suffix(path) in TABLE_SUFFIXES else None
    if main := main_part(path):
        return table_at(main)
    return tables[0] if len(tables := tables_in(path)) == 1 else None
