import json
from contextlib import ExitStack

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit

from app.judging.prompts import current_prompts
from app.models.registry import register
from app.testing.records import Launch, Test
from tests.support.chat_server import ChatServer, http_error
from tests.support.files import write_jsonl
from tests.support.hub import SMOLLM2, hub_model
from tests.support.judging import named, peer, questions
from tests.support.panels import SUMMARY, imported_test
from tests.support.reports import report_text
from tests.support.shared import DATA, needs_data
from views.kit.fields import FormDialog


@pytest.fixture
def page(window, settle):
    shown = window.show_page("judging")
    settle()
    return shown


def opened(page, settle, action):
    action()
    settle()
    return next(each for each in page.findChildren(FormDialog) if each.isVisible())


def cross_dialog(page, settle, models, data):
    dialog = opened(page, settle, page.new_cross)
    dialog.task.setCurrentIndex(dialog.task.findText(SUMMARY, flags=Qt.MatchFlag.MatchStartsWith))
    dialog.data.set_path(data)
    for place, model in enumerate(dialog.models.rows):
        if model.name in models:
            dialog.models.selectRow(place)
    return dialog


def test_a_cross_evaluation_is_run_reviewed_and_overridden(page, settle, workspace, tmp_path):
    with ExitStack() as servers:
        for name, quality in (("alpha", 4), ("bravo", 3), ("gamma", 2)):
            server = servers.enter_context(ChatServer())
            server.reply = peer(name, quality)
            register(named(server, name))
        dialog = cross_dialog(page, settle, ["alpha", "bravo"], questions(tmp_path, 4))
        dialog.action.click()
        assert "needs 3 to 50 models" in dialog.notice.text()
        dialog.reject()
        cross_dialog(page, settle, ["alpha", "bravo", "gamma"], questions(tmp_path, 4)).action.click()
        settle()
    assert page.notice.text() == ""
    assert page.found.analysis.cross.scores == pytest.approx({"alpha": 4, "bravo": 3, "gamma": 2})
    assert "human review" in page.figures.warnings.text()

    review = page.review
    assert len(review.cases.rows) == 12
    assert review.verdicts.toPlainText() == ""
    review.choices[0].click()
    settle()
    assert "Fair.\nScore:" in review.verdicts.toPlainText()
    assert page.found.analysis.review["sample"] == (1, 12)
    dialog = opened(page, settle, review.override_button.click)
    dialog.findChild(QLineEdit).setText("Better than they say")
    dialog.action.click()
    settle()
    assert page.found.analysis.overridden == 1
    review.next_button.click()
    assert review.cases.currentIndex().row() == 1


def test_an_edited_prompt_is_used_and_a_failed_judging_resumes(
    page, settle, workspace, worker, server, save_as, tmp_path
):
    imported_test(workspace, worker, "tested", [{"input": "A story."}], ["Short."])
    register(server.source)
    page.prompts.templates["en"].setPlainText("Be strict. {levels}")
    page.prompts.save_button.click()
    settle()
    assert "{material}" in page.notice.text()
    page.prompts.templates["en"].setPlainText("Be strict. {levels} {material}")
    page.prompts.save_button.click()
    settle()
    assert current_prompts(workspace)["score"].version == 2

    server.script(http_error(400, "busy"))
    dialog = opened(page, settle, page.new_judging)
    dialog.tests.selectRow(0)
    dialog.judges.selectRow([each.name for each in dialog.judges.rows].index("scripted"))
    dialog.indicator.choose("overall")
    dialog.action.click()
    settle()
    assert page.found.analysis.judges["scripted"].causes == {"failed": 1}
    server.script("Score: 4")
    page.resume_button.click()
    settle()
    assert page.found.analysis.scores[0].figure.value == 4
    assert not page.resume_button.isVisible()
    assert server.requests[-1]["messages"][0]["content"].startswith("Be strict. 1: No result")
    save_as(tmp_path / "verdicts.jsonl")
    page.export_button.click()
    settle()
    rows = map(json.loads, (tmp_path / "verdicts.jsonl").read_text().splitlines())
    assert [row["score"] for row in rows] == [None, None, None, 4]


@needs_data
@pytest.mark.extended
@pytest.mark.timeout(1800)
def test_three_real_models_from_the_window_to_a_report(window, page, settle, qtbot, workspace, worker, tmp_path):
    lines = (DATA / "vicuna80-judge" / "vicuna_questions.jsonl").read_text().splitlines()
    rows = [{"id": str(row["question_id"]), "input": row["text"]} for row in map(json.loads, lines[::4])]
    wanted = (SMOLLM2, "fp32"), (SMOLLM2, "int4"), ("HuggingFaceTB/SmolLM2-360M-Instruct", "int4")
    names = [register(hub_model(*each)).name for each in wanted]
    page.prompts.templates["en"].setPlainText(
        "{levels}\n\n{material}\n\nScore the output from 1 to 5. Reply with the number."
    )
    page.prompts.save_button.click()
    settle()
    dialog = cross_dialog(page, settle, names, write_jsonl(tmp_path / "questions.jsonl", rows))
    dialog.tokens.setValue(24)
    dialog.rules.tokens.setValue(8)
    dialog.rules.attempts.setValue(2)
    dialog.action.click()
    qtbot.waitUntil(lambda: window.desk.jobs.is_idle, timeout=1_500_000)
    assert page.notice.text() == ""
    analysis = page.found.analysis
    assert [each.cases for each in analysis.judges.values()] == [40] * 3
    assert len(workspace.all(Launch)) == 6  # Each model starts once to answer, and once to judge.
    text = report_text(workspace, worker, workspace.all(Test))
    assert "Judging 1 · Cross-evaluation" in text
    for each in analysis.judges.values():
        assert each.scored + sum(each.causes.values()) == 40
        assert f"40 {each.scored} {(40 - each.scored) / 40:.1%}" in text
