"""Finding data sets in the library, and reading them back."""

import re

from app.library.records import DataVersion, Provenance
from app.record.records import Stored
from app.record.workspace import Workspace
from engines.datasets.items import DataSet
from engines.errors import InputError
from engines.evidence import EvidenceStore
from engines.i18n import _


def lookup_data(workspace: Workspace, wanted: str) -> Stored[DataVersion] | None:
    """By name (its latest version), by `name@version`, or by eight or more digits of its hash."""
    wanted, newest_first = wanted.strip(), workspace.all(DataVersion)[::-1]
    if named := [data for data in newest_first if wanted in (data.value.name, data.value.label)]:
        return named[0]
    digits = re.fullmatch(r"(?:sha256:)?([0-9a-f]{8,64})", wanted.lower())
    hashed = [data for data in newest_first if digits and data.value.sha256.startswith(digits[1])]
    return hashed[0] if len({data.value.sha256 for data in hashed}) == 1 else None


def find_data(workspace: Workspace, wanted: str) -> Stored[DataVersion]:
    if data := lookup_data(workspace, wanted):
        return data
    raise InputError(_("The library has no data set “{name}”. `hengjian data list` lists them.", name=wanted))


def load_stored(store: EvidenceStore, version: DataVersion) -> DataSet:
    """For a worker. Storing what it returns finds the same record."""
    items = tuple(store.get_items(version.sha256))
    return DataSet(version.label, items, version.classes, version.is_synthetic, version.columns)


def provenance_of(workspace: Workspace, data_id: int) -> Provenance:
    stored = workspace.latest(Provenance, data_id)
    return stored.value if stored else Provenance()
