"""Recording a data set's provenance, and adding starter suites."""

from collections.abc import Callable

from PySide6.QtWidgets import QCheckBox, QWidget

from app.library.describing import PROVENANCE_TITLES, SUPPLIERS, Entry
from app.library.importing import Imported, add_suite
from app.library.records import Provenance
from app.library.storing import record_provenance
from app.work.worker import Worker
from engines.datasets.starters.suites import ITEMS_AN_ABILITY, SUBJECTS, Suite
from engines.errors import InputError
from engines.i18n import LANGUAGE_NAMES, _
from views.desk import Desk
from views.kit.fields import Choice, FormDialog, line, whole_number
from views.kit.widgets import column, holder, row


class ProvenanceFields:
    def __init__(self, known: Provenance) -> None:
        hints = {
            "source": _("Who made the data, and how it was collected."),
            "licence": _("The terms on which the lab may use it."),
            "privacy_basis": _("Why any personal information in it may be used."),
            "labelling": _("Who labelled it, to which guideline, and how that was checked."),
        }
        self.texts = {name: line(hint, getattr(known, name)) for name, hint in hints.items()}
        self.supplier = Choice((_(name), is_client) for is_client, name in SUPPLIERS.items())
        self.supplier.choose(known.is_from_client)

    def rows(self) -> list[tuple[str, QWidget]]:
        named: list[tuple[str, QWidget]] = [(_(PROVENANCE_TITLES[name]), field) for name, field in self.texts.items()]
        return [*named, (_("Supplied by"), self.supplier)]

    def value(self) -> Provenance:
        texts = {name: field.text().strip() for name, field in self.texts.items()}
        return Provenance(**texts, is_from_client=self.supplier.value())


def provenance_dialog(parent: QWidget, desk: Desk, entry: Entry) -> FormDialog[None]:
    fields = ProvenanceFields(entry.provenance)

    def prepare() -> Callable[[Worker], None]:
        provenance = fields.value()
        return lambda _worker: record_provenance(desk.workspace, entry.data.id, provenance)

    return FormDialog(
        parent,
        desk.jobs,
        title=_("Provenance"),
        explanation=_("Reports on “{name}” print this. Earlier statements stay in the record.", name=entry.title),
        fields=fields.rows(),
        action=_("Save"),
        prepare=prepare,
        done=lambda _nothing: desk.changed.emit(),
    )


def starter_dialog(
    parent: QWidget, desk: Desk, added: Callable[[list[Imported]], object]
) -> FormDialog[list[Imported]]:
    subjects = [(subject, QCheckBox(f"{subject.title} ({subject.task})")) for subject in SUBJECTS]
    languages = [(language, QCheckBox(name)) for language, name in LANGUAGE_NAMES.items()]
    for _value, box in (*subjects, *languages):
        box.setChecked(True)
    seed = whole_number(0, 2**31 - 1, 0)

    def prepare() -> Callable[[Worker], list[Imported]]:
        suites = [
            Suite(subject, language, seed.value())
            for subject, subject_box in subjects
            for language, language_box in languages
            if subject_box.isChecked() and language_box.isChecked()
        ]
        if not suites:
            raise InputError(_("Choose at least one suite and one language."))
        return lambda worker: [add_suite(desk.workspace, worker, suite) for suite in suites]

    return FormDialog(
        parent,
        desk.jobs,
        title=_("Starter suites"),
        explanation=_(
            "Synthetic items for trying a model at once, {count} for each of two abilities. Their answers are right "
            "by construction. Another seed gives other items.",
            count=ITEMS_AN_ABILITY,
        ),
        fields=[
            (_("Suites"), holder(column(*(box for _subject, box in subjects), spacing=4))),
            (_("Language"), holder(row(*(box for _language, box in languages), None))),
            (_("Seed"), seed),
        ],
        action=_("Add"),
        prepare=prepare,
        done=added,
    )
