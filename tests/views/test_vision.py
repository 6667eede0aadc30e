import numpy as np
from PIL import Image
from PySide6.QtWidgets import QDialog

from app.checklists.records import Attestation
from app.models.registry import registered_models
from engines.vision import masks
from engines.vision.shapes import as_value
from tests.support.graphs import constant_graph, flat_frames, write_video
from tests.support.scenes import box, detection, finished, scene
from views.kit.fields import FormDialog
from views.models.preview import PreviewDialog
from views.viewer.canvas import OUTCOME_COLOURS


def tab(window, settle, name):
    page = window.show_page("results")
    settle()
    page.tabs.setCurrentWidget(getattr(page, name))
    settle()
    return getattr(page, name)


def drawn(viewer):
    return sorted((mark.side, mark.caption, mark.outcome) for mark in viewer.canvas.marks)


def test_the_viewer_draws_truth_and_output_and_filters_by_kind_of_error(window, settle, workspace):
    detection(workspace)
    browser = tab(window, settle, "browser")
    viewer, canvas = browser.detail.viewer, browser.detail.viewer.canvas
    assert drawn(viewer) == [("found", "cat 0.90", "tp"), ("true", "cat", "fn"), ("true", "cat", "tp")]
    edge = canvas.mapFromScene(70, 40)  # the right side of the found cat
    row = [canvas.viewport().grab().toImage().pixelColor(edge.x() + step, edge.y()).name() for step in (-1, 0, 1)]
    assert OUTCOME_COLOURS["tp"] in row
    fitted = canvas.transform().m11()
    canvas.zoom(4)
    assert canvas.transform().m11() > 2 * fitted
    canvas.zoom(-9)
    assert canvas.transform().m11() == fitted
    browser.filter.setCurrentText("Wrong class")
    settle()
    assert ([row.item for row in browser.table.rows], drawn(viewer)) == ([1], [("found", "cat 0.80", "fp")])

    errors = tab(window, settle, "errors")
    assert (errors.matrix.names, errors.matrix.counts.tolist()) == (
        ["cat", "dog", "(nothing)"],
        [[2, 0, 1], [1, 1, 0], [0, 0, 0]],
    )
    recall, precision = errors.curves.plot.listDataItems()[0].getData()
    np.testing.assert_allclose([recall[1:], precision[1:]], [[1 / 3, 1 / 3, 2 / 3], [1, 1 / 2, 2 / 3]])

    checklist = tab(window, settle, "checklist")
    checklist.table.selectRow(4)
    checklist.judge_button.click()
    dialog = checklist.findChild(FormDialog)
    dialog.action.click()
    settle()
    assert "needs a note" in dialog.notice.text()
    next(field for field in dialog.findChildren(type(browser.search)) if field.accessibleName() == "Note").setText(
        "seen"
    )
    dialog.action.click()
    settle()
    assert [each.value.line for each in workspace.all(Attestation)] == ["6.1.4e"]
    assert checklist.table.current().state == "met"


def test_tracks_are_followed_through_a_video(tmp_path, window, settle, workspace):
    write_video(tmp_path / "a.mp4", flat_frames([(0, 0, 0)] * 6, (200, 100)))
    true, found = (
        scene(*(box("car", 10 * frame, 10, 40, 40, frame=frame, track=track) for frame, track in enumerate(tracks, 1)))
        for tracks in ("111111", "777888")
    )
    for each in (*true["objects"], *found["objects"]):
        each["track"] = int(each["track"])
    finished(workspace, "45288.4/6.2.4", [{"video": "a.mp4", "reference": true}], [found])
    viewer = tab(window, settle, "browser").detail.viewer
    viewer.next_error.click()
    settle()
    assert (viewer.slider.value(), viewer.slider.maximum()) == (4, 6)
    assert [(mark.caption, mark.error) for mark in viewer.canvas.marks if mark.side == "found"] == [
        ("car #8", "switch")
    ]


def test_a_semantic_mask_shows_its_wrong_pixels(window, settle, workspace):
    def left_of(column):
        pixels = np.arange(200)[None].repeat(100, 0) < column
        return scene(
            *(
                {"label": name, "mask": as_value(masks.encode(part))}
                for name, part in (("road", pixels), ("sky", ~pixels))
            )
        )

    finished(workspace, "45288.4/6.1.2", [{"grey": 90, "reference": left_of(100)}], [left_of(120)])
    detail = tab(window, settle, "browser").detail
    detail.viewer.layer.choose("errors")
    assert [masks.bounds(mark.mask) for mark in detail.viewer.canvas.marks] == [(100, 0, 20, 100)]
    detail.enlarge_button.click()
    settle()
    assert drawn(detail.findChild(QDialog).findChild(type(detail.viewer))) == drawn(detail.viewer)


def test_a_bare_onnx_file_is_described_previewed_and_registered(tmp_path, window, settle):
    folder = constant_graph(tmp_path / "client", [np.array([32, 32, 32, 16, 0.9])[None, :, None]])
    Image.new("RGB", (128, 64)).save(tmp_path / "a.png")
    page = window.show_page("models")
    settle()
    page.preview_button.click()
    settle()
    dialog = page.findChild(PreviewDialog)
    assert "Inferred from" in dialog.notice.text()  # of the chosen built-in model
    dialog.form_style.choose("yolo")
    dialog.model.set_path(folder)
    settle()
    dialog.file.set_path(tmp_path / "a.png")
    settle()
    assert "classes.txt" in dialog.notice.text()
    dialog.editor.setPlainText(dialog.editor.toPlainText().replace('"classes.txt"', '["猫"]'))
    dialog.preview_button.click()
    settle()
    assert [(mark.caption, mark.outline[::2]) for mark in dialog.canvas.marks] == [("猫 0.90", ((32, 16), (96, 48)))]
    dialog.save_button.click()
    settle()
    assert "client" in [model.name for model in registered_models()]
    assert "猫" in (folder / "model.toml").read_text("utf-8")
