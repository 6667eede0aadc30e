"""Data sets as the command line prints them."""

from collections.abc import Sequence

from msgspec.structs import asdict

from app.cli.session import columns, show
from app.library import describing
from app.library.describing import Entry
from app.library.drawing import draws_of
from app.library.importing import Preview
from app.library.records import DataVersion
from app.record.records import Stored
from app.record.workspace import Workspace
from engines.datasets.coverage import coverage_of_cells
from engines.datasets.items import Item, as_text
from engines.i18n import _

PREVIEWED = 10


def entry_json(entry: Entry) -> dict[str, object]:
    covered = coverage_of_cells(entry.task, entry.version.abilities) if entry.task else []
    coverage = [
        {
            "letter": each.ability and each.ability.letter,
            "name": each.name,
            "spellings": each.spellings,
            "items": each.count,
        }
        for each in covered
    ]
    return {**asdict(entry.version), "provenance": entry.provenance, "coverage": coverage}


def library_lines(entries: Sequence[Entry]) -> list[str]:
    if not entries:
        return [_("The library is empty.")]
    header = [_("Data set"), _("Task"), _("Items"), _("Duplicates"), "SHA-256", _("Provenance")]
    rows = [
        [entry.title, each.task, str(each.size), str(each.duplicates), each.sha256[:12], entry.provenance_status]
        for entry in entries
        for each in [entry.version]
    ]
    return columns([header, *rows])


def show_entry(workspace: Workspace, data: Stored[DataVersion]) -> None:
    entry, draws = describing.entry_of(workspace, data), draws_of(workspace, data.id)

    def lines() -> list[str]:
        tables: list[Sequence[Sequence[str]]] = [
            describing.all_facts(entry),
            [(name, str(count), note) for name, count, note, _is_well in describing.coverage_rows(entry)],
            [(name, describing.tag_summary(values)) for name, values in entry.version.tags.items()],
            [(drawn.message,) for drawn in draws],
        ]
        return [entry.title, *(line for table in tables if table for line in ("", *columns(table)))]

    show(entry_json(entry) | {"draws": draws}, lines)


def item_lines(items: Sequence[Item]) -> list[str]:
    def brief(text: str, most: int) -> str:
        line = " ".join(text[: 4 * most].split())
        return line if len(line) <= most else f"{line[: most - 1]}…"

    rows = [
        [item.id, brief(describing.question_text(item), 60), brief(as_text(item.reference), 24), item.ability]
        for item in items
    ]
    return columns([[_("Item id"), _("Input text"), _("Reference answer"), _("Ability")], *rows]) if rows else []


def preview_lines(seen: Preview) -> list[str]:
    facts = [(_("Sheets"), ", ".join(seen.sheets)), (_("Columns"), ", ".join(seen.columns)), *seen.roles.items()]
    return [*columns([fact for fact in facts if fact[1]]), "", *item_lines(seen.items[:PREVIEWED])]
