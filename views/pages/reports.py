"""Issuing signed reports, and the reports issued so far."""

from pathlib import Path

from app import preferences
from app.record.records import Stored
from app.reports.issuing import Report, issue_report, save_report
from app.testing.outcomes import Standing, standings
from app.work.worker import Worker
from engines.errors import InputError
from engines.findings import Finding, all_passed, finding_lines
from engines.i18n import LANGUAGE_NAMES, Language, _, current_language
from engines.reporting.identities import unlock_identity
from views.desk import Desk, Page
from views.kit.fields import Choice, PathField, file_to_save, line
from views.kit.tables import Column, Table
from views.kit.widgets import Notice, button, card, form, label, row
from views.reports.dialogs import identity_dialog, verify_dialog
from views.results.tests_table import standing_columns


class ReportsPage(Page):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.tests = Table(
            _("Tests"), standing_columns(brief=True), _("There is no complete test to report."), many=True
        )
        languages: list[tuple[str, tuple[Language, ...]]] = [(name, (code,)) for code, name in LANGUAGE_NAMES.items()]
        self.languages = Choice([*languages, (" + ".join(LANGUAGE_NAMES.values()), tuple(LANGUAGE_NAMES))])
        self.languages.choose((current_language(),))
        self.identity, self.password = PathField(_("A PKCS#12 file"), files="*.p12 *.pfx"), line(secret=True)
        self.identity.set_path(preferences.read_preferences().identity_file)
        self.issue_notice, self.issue_button = Notice(), button(_("Sign and export…"), self._issue, "primary")
        self.tests.chosen.connect(lambda: self.issue_button.setEnabled(bool(self.tests.selection())))
        new_report = card(
            row(
                label(_("New report"), "heading"),
                None,
                label(_("Click a test to leave it out or take it in."), "muted"),
            ),
            self.tests,
            form(
                (_("Language"), self.languages), (_("Signing identity"), self.identity), (_("Password"), self.password)
            ),
            self.issue_notice,
            row(
                button(_("Create an identity…"), lambda: identity_dialog(self, desk, self._created).open()),
                None,
                self.issue_button,
            ),
            grow=self.tests,
        )
        columns: list[Column[Stored[Report]]] = [
            Column(_("Report number"), lambda report: report.value.number, 150),
            Column(_("Issued"), lambda report: report.time.astimezone().strftime("%Y-%m-%d %H:%M"), 136),
            Column(_("Digitally signed by"), lambda report: report.value.signer),
        ]
        self.issued = Table(_("Issued reports"), columns, _("No report has been issued."))
        save = button(_("Save a copy…"), self._save_copy)
        self.issued.chosen.connect(lambda: save.setEnabled(bool(self.issued.current())))
        register = card(label(_("Issued reports"), "heading"), self.issued, row(save, None), grow=self.issued)
        register.setFixedWidth(470)
        self.lay_out(
            _("Reports"),
            _("A report is a signed PDF. The workspace keeps every one that it issues."),
            row(new_report, register, grow=new_report, spacing=12),
            button(_("Verify…"), lambda: verify_dialog(self, desk, self._verified).open()),
        )

    def refresh(self) -> None:
        def show(found: tuple[list[Standing], list[Stored[Report]]]) -> None:
            self.tests.show_rows([standing for standing in found[0] if standing.state == "complete"])
            self.tests.selectAll()
            self.issued.show_rows(found[1][::-1], select=0)

        workspace = self.desk.workspace
        self.desk.jobs.start(
            self, lambda _worker: (standings(workspace), workspace.all(Report)), show, self.notice.error
        )

    def _created(self, files: tuple[Path, Path]) -> None:
        self.identity.set_path(files[0])
        self.issue_notice.tell(
            _("Keep {identity} private. Give {root} to those who verify.", identity=files[0], root=files[1]), "good"
        )

    def _verified(self, findings: list[Finding]) -> None:
        self.notice.tell("\n".join(finding_lines(findings)), "good" if all_passed(findings) else "error")

    def _issue(self) -> None:
        try:
            identity_file = self.identity.path()
        except InputError as error:
            self.issue_notice.error(str(error))
            return
        if not (path := file_to_save(self, "report.pdf", "*.pdf")):
            return
        workspace, password, languages = self.desk.workspace, self.password.text(), self.languages.value()
        tests = [standing.test for standing in self.tests.selection()]

        def work(worker: Worker) -> Report:
            report = issue_report(workspace, worker, tests, unlock_identity(identity_file, password), languages).value
            save_report(workspace, report, path)
            preferences.save_preferences(identity_file=str(identity_file))
            return report

        def finish(message: str, role: str) -> None:
            self.issue_button.setEnabled(True)
            self.issue_notice.tell(message, role)

        def issued(report: Report) -> None:
            finish(_("Report {number}: {path}", number=report.number, path=path), "good")
            self.password.clear()
            self.desk.changed.emit()

        self.issue_button.setEnabled(False)
        self.issue_notice.tell(_("Working…"))
        self.desk.jobs.start(self, work, issued, lambda message: finish(message, "error"))

    def _save_copy(self) -> None:
        report, workspace = self.issued.current(), self.desk.workspace
        if report and (path := file_to_save(self, f"{report.value.number}.pdf", "*.pdf")):
            self.desk.jobs.start(
                self,
                lambda _worker: save_report(workspace, report.value, path),
                lambda _nothing: self.notice.tell(_("Saved: {path}", path=path), "good"),
                self.notice.error,
            )


PAGE = ReportsPage
