from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QLineEdit

from app.commissions.operators import roles_of
from app.commissions.plan_export import plan_text
from app.library.records import DataVersion
from app.models.registry import register
from tests.support.files import write_sums
from tests.support.plans import BASIC, DETAILS, ENHANCED, small_terms
from views.commissions.operators import OperatorsDialog
from views.commissions.task_dialog import TaskDialog
from views.commissions.wizard import CommissionWizard
from views.kit.fields import FormDialog


def opened(parent, kind):
    return next(dialog for dialog in parent.findChildren(kind) if dialog.isVisible())


def edit_task(editor, task):
    editor.tasks.selectRow([planned.task for planned in editor.tasks.rows].index(task))
    editor.edit_task()
    return opened(editor, TaskDialog)


def test_from_the_wizard_to_verdicts_and_a_second_version(qtbot, window, server, settle, tmp_path):
    page = window.show_page("commissions")
    page.new_button.click()
    wizard = opened(page, CommissionWizard)
    wizard.next_button.click()
    assert wizard.notice.text() == "“Client” is empty."
    wizard.details.client.setText("<b>Client</b>")
    wizard.details.item.setText("A model")
    wizard.next_button.click()
    wizard.models.offer(server.source)
    wizard.next_button.click()
    assert len(wizard.tasks.table.rows) == 17
    wizard.next_button.click()
    settle()

    editor, data = page.view.editor, write_sums(tmp_path / "sums.jsonl", 10)
    for task, path in ((BASIC, data), (ENHANCED, tmp_path / "missing.jsonl")):
        dialog = edit_task(editor, task)
        dialog.data.set_path(path)
        dialog.save_button.click()
    settle()
    assert "missing.jsonl" in editor.check.findings.item(0).text()
    dialog = edit_task(editor, ENHANCED)
    dialog.data.set_path(data)
    dialog.save_button.click()
    settle()
    assert editor.check.summary.text() == "Deviations that still need a reason: 17."
    assert editor.check.estimate.text().startswith("Calls to models: 60.")
    assert not editor.freeze_button.isEnabled()
    editor.check.reason.setText("A trial")
    editor.check.reason_button.click()
    settle()

    window.switch_language("en")  # The draft comes back from the record.
    page = window.show_page("commissions")
    qtbot.waitUntil(lambda: bool(page.view))
    settle()
    editor, run = page.view.editor, page.view.run
    editor.freeze_button.click()
    opened(editor, FormDialog).action.click()
    settle()
    assert [test.state for test in run.tests.rows] == ["Complete", "Waits for a decision"]
    run.release_button.click()
    dialog = opened(run, FormDialog)
    dialog.findChild(QLineEdit).setText("The basic results are sound")
    dialog.action.click()
    settle()
    assert run.progress.is_complete
    assert run.report_button.isVisible()

    page.view.setCurrentWidget(editor)
    dialog = edit_task(editor, BASIC)
    dialog.tabs.setCurrentIndex(2)
    value, _band, source = dialog.limits.rows["accuracy"]
    value.setText("0.9")
    source.setText("Contract 7")
    dialog.save_button.click()
    assert "Write it with %" in dialog.notice.text()
    value.setText("90")
    dialog.save_button.click()
    settle()
    assert "Time: about" in editor.check.estimate.text()
    editor.freeze_button.click()
    dialog = opened(editor, FormDialog)
    dialog.findChild(QLineEdit).setText("A limit was agreed")
    dialog.action.click()
    settle()
    assert (run.progress.plan.value.version, run.progress.is_complete, len(server.requests)) == (2, True, 120)
    assert [test.verdict for test in run.tests.rows] == ["Meets the limit", ""]
    assert all(label.textFormat() == Qt.TextFormat.PlainText for label in window.findChildren(QLabel) if label.text())
    assert window.minimumSizeHint().width() <= 1366
    assert window.minimumSizeHint().height() <= 700


def test_an_operator_is_listed_and_takes_over(window, settle):
    chosen = []
    dialog = OperatorsDialog(window, window.desk, chosen.append)
    dialog.name.setText("Second")
    dialog.roles["reviewer"].setChecked(True)
    dialog.save_button.click()
    settle()
    dialog.act_button.click()
    assert (roles_of(window.desk.workspace, "second"), chosen) == (("reviewer",), ["Second"])


def test_a_plan_file_becomes_a_draft_and_its_data_is_offered_on_the_run_page(window, server, settle, tmp_path):
    terms = small_terms(tmp_path, server.source, at_least=0.5)
    (tmp_path / "plan.toml").write_text(plan_text(DETAILS, terms), "utf-8")
    page = window.show_page("commissions")
    page.import_plan(tmp_path / "plan.toml")
    settle()
    assert page.view.draft.terms == terms
    page.view.editor.freeze_button.click()
    opened(page, FormDialog).action.click()
    settle()

    (tmp_path / "sums.jsonl").unlink()
    register(server.source)
    run = window.show_page("run", window.desk.workspace.latest(DataVersion))
    run.model.choose(server.source)
    run.start_button.click()
    settle()
    assert (run.monitor.notice.text(), len(server.requests)) == ("Accuracy 100.0%", 20 + 30)
