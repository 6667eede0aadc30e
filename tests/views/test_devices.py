from PySide6.QtWidgets import QCheckBox, QDialog, QFileDialog, QLineEdit, QPushButton, QRadioButton

from app.devices.records import devices
from app.testing.outcomes import standing_of
from tests.support.devices import device_test, record_device, screen_recording
from views.commissions.wizard import CommissionWizard
from views.devices.dialogs import FeatureList, device_dialog
from views.manual.frame_timer import FrameTimer


def test_a_device_is_recorded_and_a_commission_proposes_its_features(window, workspace, settle):
    dialog = device_dialog(window, window.desk, None, lambda _device: None)
    for field in dialog.findChildren(QLineEdit):
        field.setText({"Name": "Phone", "Device model": "X1"}.get(field.accessibleName(), ""))
    dialog.findChild(FeatureList).rows["taf254/8.1.1"][0].choose("supported")
    next(each for each in dialog.findChildren(QPushButton) if each.text() == "The rest are not supported").click()
    dialog.action.click()
    settle()
    assert len(devices(workspace)["Phone"].features) == 24

    opened = []
    wizard = CommissionWizard(window, window.desk, opened.append)
    wizard.details.client.setText("A client")
    wizard.details.item.setText("A phone")
    next(box for box in wizard.models.findChildren(QCheckBox) if box.text().startswith("Phone")).setChecked(True)
    wizard.next_button.click()
    wizard.next_button.click()
    assert [(each.task, each.runs, each.sample) for each in wizard.tasks.terms().tasks] == [("taf254/8.1.1", 1, None)]
    wizard.next_button.click()
    settle()
    assert opened[0].value.standards == ("taf254",)


def test_points_are_ticked_off_a_time_is_marked_and_a_second_person_checks(
    window, workspace, worker, settle, tmp_path, monkeypatch
):
    items = [{"input": "A call", "reference": "price;date;place", "todos": "send it"}]
    test = device_test(workspace, worker, record_device(workspace, worker), "8.1.1", items)
    recording = screen_recording(tmp_path / "rec.mp4", [0, 20, 700, 1250])
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_arguments: (str(recording), ""))
    page = window.show_page("entry")
    settle()
    fields = page.form.observations.widgets
    page.form.output.setPlainText("The price and the place")
    for box in fields["key_points"].findChildren(QCheckBox)[::2]:
        box.click()
    fields["key_points_wrong"].setValue(2)
    fields["first_word"].findChild(QPushButton).click()
    timer = page.findChild(FrameTimer)
    for frame, mark in zip((2, 4), timer.mark_buttons, strict=True):
        settle()
        timer.slider.setValue(frame)
        mark.click()
    timer.use_button.click()
    assert timer.result() == QDialog.DialogCode.Accepted
    page.save_button.click()
    settle()
    assert "The function works" in page.form.notice.text()
    fields["works"].findChild(QRadioButton).click()
    page.save_button.click()
    settle()
    figures = {name: figure.value for name, figure in standing_of(workspace, test).result.metrics.items()}
    assert [figures[name] for name in ("key_points_matched", "key_points_error_rate", "first_word")] == [
        2 / 3,
        0.5,
        1.23,
    ]

    workspace.operator = "checker"
    page.tabs.setCurrentIndex(1)
    settle()
    page.checking.confirm_button.click()
    settle()
    assert page.checking.table.current().checked_by == "checker"
    page.checking.reason.setText("One point is missed")
    page.checking.back_button.click()
    settle()
    assert "One point is missed" in page.form.notice.text()
