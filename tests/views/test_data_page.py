from PySide6.QtWidgets import QLineEdit

from app.library.finding import provenance_of
from app.library.records import DataVersion, Provenance
from views.kit.fields import FormDialog
from views.library.dialogs import provenance_dialog, starter_dialog

PATIENCE = 60_000


def test_a_table_is_mapped_imported_described_and_drawn_from(tmp_path, qtbot, window, settle, workspace):
    path = tmp_path / "题库.csv"
    path.write_bytes("问,答案,能力项\n<b>一加一</b>,2,a\n<b>一加一</b>,3,算术运算\n二加二,4,b\n".encode("gbk"))
    page = window.show_page("data")
    dialog = page.open_import(str(path))
    dialog.task.choose("45288.2/5.1.4")
    qtbot.waitUntil(lambda: "no column is named" in dialog.notice.text(), timeout=PATIENCE)
    assert dialog.mapping.roles["reference"].value() == "答案"
    dialog.mapping.roles["input"].choose("问")
    dialog.mapping.roles["input"].activated.emit(1)
    qtbot.waitUntil(lambda: len(dialog.items.table.rows) == 3, timeout=PATIENCE)
    assert dialog.items.text.toPlainText().startswith("<b>一加一</b>")
    dialog.provenance.texts["source"].setText("自编")
    dialog.action.click()
    qtbot.waitUntil(lambda: bool(page.table.rows), timeout=PATIENCE)
    detail, entry = page.detail, page.table.current()
    assert [row[:2] for row in detail.coverage.rows[:2]] == [("a) Arithmetic", 2), ("b) Algebra", 1)]
    assert "Licence" in detail.caution.text()

    detail.tabs.setCurrentWidget(detail.items)
    detail.items.among.choose("conflicts")
    settle()
    assert [item.reference for item in detail.items.items.table.rows] == ["2", "3"]
    detail.tabs.setCurrentWidget(detail.draws)
    detail.draws.draw_button.click()
    qtbot.waitUntil(lambda: detail.draws.ids.toPlainText() == "1\n2\n3", timeout=PATIENCE)

    describing = provenance_dialog(page, window.desk, entry)
    describing.findChildren(QLineEdit)[1].setText("内部")
    describing.action.click()
    settle()
    assert provenance_of(workspace, entry.data.id) == Provenance(source="自编", licence="内部")


def test_a_bad_row_is_named_and_the_dialog_stays(tmp_path, qtbot, window, settle, workspace):
    (tmp_path / "a.csv").write_text("input,reference\n" + "a,1\n" * 300 + "b,\n")
    dialog = window.show_page("data").open_import(str(tmp_path / "a.csv"))
    dialog.task.choose("45288.2/5.1.4")
    dialog.action.click()
    settle()
    assert "row 302" in dialog.notice.text() and dialog.action.isEnabled() and not workspace.all(DataVersion)
    dialog.reject()


def test_starter_suites_are_listed_as_synthetic(window, settle):
    page = window.show_page("data")
    dialog: FormDialog = starter_dialog(page, window.desk, lambda _added: window.desk.changed.emit())
    dialog.action.click()
    settle()
    assert len(page.table.rows) == 8 and all(entry.title.endswith("(synthetic)") for entry in page.table.rows)
    page.search.setText("5.1.11")
    assert len(page.table.rows) == 2
