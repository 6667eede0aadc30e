"""A data set in words, the same in the window, on the command line and in a report."""

from msgspec import Struct

from app.library.finding import provenance_of
from app.library.records import DataVersion, Provenance
from app.record.records import Stored
from app.record.workspace import Workspace
from engines.datasets.coverage import Covered, coverage_of_cells
from engines.datasets.items import Item
from engines.i18n import N_, _
from engines.standards.catalogue import Task, find_task

PROVENANCE_TITLES = {
    "source": N_("Source of the data"),
    "licence": N_("Licence"),
    "privacy_basis": N_("Privacy basis"),
    "labelling": N_("Labelling record"),
}
SUPPLIERS = {None: N_("Not recorded"), False: N_("The lab"), True: N_("The client")}
ROLE_TITLES = {
    "id": N_("Item id"),
    "input": N_("Input text"),
    "context": N_("Text before the input"),
    "reference": N_("Reference answer"),
    "options": N_("Listed options"),
    "ability": N_("Ability"),
    "file": N_("Media file"),
}


class Entry(Struct, frozen=True):
    """One version in the library."""

    data: Stored[DataVersion]
    provenance: Provenance

    @property
    def version(self) -> DataVersion:
        return self.data.value

    @property
    def task(self) -> Task | None:
        return find_task(self.version.task) if self.version.task else None

    @property
    def title(self) -> str:
        return self.version.title

    @property
    def gaps(self) -> list[str]:
        """The parts of its provenance that no one has recorded."""
        return [_(title) for field, title in PROVENANCE_TITLES.items() if not getattr(self.provenance, field)]

    @property
    def provenance_status(self) -> str:
        if len(self.gaps) == len(PROVENANCE_TITLES):
            return _("Not recorded")
        return _("Partly recorded") if self.gaps else _("Recorded")


def entry_of(workspace: Workspace, data: Stored[DataVersion]) -> Entry:
    return Entry(data, provenance_of(workspace, data.id))


def library_entries(workspace: Workspace) -> list[Entry]:
    """Newest first."""
    return [entry_of(workspace, data) for data in reversed(workspace.all(DataVersion))]


def duplicates_text(version: DataVersion) -> str:
    if not version.duplicates:
        return _("No item repeats another")
    return _(
        "Items that repeat an earlier one: {count}. Repeated questions whose references differ: {conflicts}.",
        count=version.duplicates,
        conflicts=version.conflicts,
    )


def identity_facts(entry: Entry) -> list[tuple[str, str]]:
    version = entry.version
    return [
        (_("Items"), str(version.size)),
        ("SHA-256", version.sha256),
        (_("Added"), f"{entry.data.time.astimezone():%Y-%m-%d %H:%M} · {entry.data.operator}"),
        (_("Duplicates"), duplicates_text(version)),
    ]


def provenance_facts(entry: Entry) -> list[tuple[str, str]]:
    facts = [
        (_(title), getattr(entry.provenance, field) or _("Not recorded")) for field, title in PROVENANCE_TITLES.items()
    ]
    return [*facts, (_("Supplied by"), _(SUPPLIERS[entry.provenance.is_from_client]))]


def reading_facts(entry: Entry) -> list[tuple[str, str]]:
    """How it was read. These name the lab's own folders, so a report leaves them out."""
    version = entry.version
    columns = " · ".join(f"{_(ROLE_TITLES.get(role, role))} ← {column}" for role, column in version.columns.items())
    facts = [
        (_("Task"), entry.task.label if entry.task else ""),
        (_("Read from"), version.read_from),
        (_("Columns"), columns),
    ]
    return [fact for fact in facts if fact[1]]


def all_facts(entry: Entry) -> list[tuple[str, str]]:
    return [*reading_facts(entry), *identity_facts(entry), *provenance_facts(entry)]


def synthetic_caution() -> str:
    return _("This data is synthetic. Results on it do not stand for results on real data.")


def question_text(item: Item) -> str:
    options = (f"{letter}. {text}" for letter, text in item.options.items())
    return "\n".join(filter(None, (*(file.name for file in item.media), item.input, *options)))


def coverage_name(covered: Covered) -> str:
    return covered.name or _("No ability given")


def coverage_note(task: Task, covered: Covered) -> tuple[str, bool]:
    """How one ability stands against the standard, and whether that is well."""
    if covered.name and not covered.ability and task.abilities:
        return _("Not one of this task's abilities"), False
    if not covered.count:
        return _("Not covered"), False
    if (lacking := task.standard.min_items - covered.count) > 0:
        return _("{count} short of {needed}", count=lacking, needed=task.standard.min_items), False
    return (_("Enough") if task.standard.min_items else ""), True


def coverage_rows(entry: Entry) -> list[tuple[str, int, str, bool]]:
    if not (task := entry.task):
        return []
    covered = coverage_of_cells(task, entry.version.abilities)
    if not any(each.ability and each.count for each in covered):  # Which ones it covers is then for a plan to say.
        covered = [each for each in covered if each.count]
    return [(coverage_name(each), each.count, *coverage_note(task, each)) for each in covered]


def tag_summary(values: dict[str, int], most: int = 12) -> str:
    listed = " · ".join(f"{value} ({count})" for value, count in list(values.items())[:most])
    return listed + " · …" * (len(values) > most)
