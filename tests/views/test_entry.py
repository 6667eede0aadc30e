from PySide6.QtGui import QGuiApplication, QImage

from app.manual.entering import screenshots_of
from app.testing.outcomes import standing_of
from app.testing.preparing import Order, prepare_test
from engines.models.sources import manual_source
from tests.support.files import write_sums
from tests.support.media_server import png


def test_an_operator_enters_outputs_and_finds_the_place_again(window, workspace, worker, settle, tmp_path):
    order = Order(
        task="maths", data=write_sums(tmp_path / "s.jsonl", 2), model=manual_source("App", "phone", ""), runs=1
    )
    test = prepare_test(workspace, worker, order)
    page = window.show_page("entry")
    settle()
    page.save_button.click()
    assert "Enter the output" in page.form.notice.text()
    page.form.output.setPlainText("100")
    QGuiApplication.clipboard().setImage(QImage.fromData(png()))
    page.form.screenshots.take(QGuiApplication.clipboard().mimeData())
    page.save_button.click()
    settle()
    window.switch_language("zh")  # A new page has only the record to go by.
    page = window.show_page("entry")
    settle()
    assert page.form.input.toPlainText().endswith("What is 1 + 100?")
    page.form.refused.setChecked(True)
    page.save_button.click()
    settle()
    assert standing_of(workspace, test).result.metrics["accuracy"].value == 0.5
    assert len(screenshots_of(workspace, test.id, 1, 0)) == 1
    QGuiApplication.clipboard().clear()
