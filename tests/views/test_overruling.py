from PySide6.QtWidgets import QLineEdit, QPlainTextEdit

from app.testing.outcomes import standing_of
from app.testing.preparing import Order, prepare_test
from app.testing.running import run_test
from tests.support.files import write_sums
from views.kit.fields import FormDialog
from views.results.item_browser import ItemBrowser


def field(dialog, kind, name):
    return next(each for each in dialog.findChildren(kind) if each.accessibleName() == name)


def test_an_answer_is_overruled_and_rescored_from_the_item_browser(
    qtbot, window, settle, workspace, worker, server, tmp_path
):
    server.script("A hundred, give or take 1")
    order = Order(task="maths", data=write_sums(tmp_path / "sums.jsonl", 1), model=server.source, runs=1)
    test = prepare_test(workspace, worker, order)
    run_test(workspace, worker, test)
    browser = ItemBrowser(window.desk)
    qtbot.addWidget(browser)
    window.desk.changed.connect(lambda: browser.show_test(test))
    browser.show_test(test)
    settle()

    browser.overrule_button.click()
    dialog = browser.findChild(FormDialog)
    field(dialog, QPlainTextEdit, "Answer").setPlainText("100")
    dialog.action.click()
    assert "“Reason” is empty" in dialog.notice.text()
    field(dialog, QLineEdit, "Reason").setText("It is in words")
    dialog.action.click()
    settle()
    browser.rescore_button.click()
    settle()
    assert "Wrong · 1 → Right · 100. It is in words" in browser.notes.text()
    assert (standing_of(workspace, test).result.metrics["accuracy"].value, len(server.requests)) == (1, 1)
