import pytest
from PySide6.QtWidgets import QLineEdit, QWidget

from app.commissions.running import run_plan
from app.reports import identities, issuing
from engines.findings import all_passed
from tests.support.plans import frozen, small_terms
from tests.support.reports import PASSWORD, PEOPLE, lab_keys, set_up_lab
from views.kit.fields import Choice, FormDialog, PathField


@pytest.fixture
def page(window, settle):
    shown = window.show_page("reports")
    settle()
    return shown


@pytest.fixture
def fill_in(page, settle):
    """Clicks a button, fills in the dialog that opens by its fields' names, and returns what went wrong."""

    def fill(opener, **values):
        opener.click() if isinstance(opener, QWidget) else opener.trigger()
        settle()
        (dialog,) = (each for each in page.findChildren(FormDialog) if each.isVisible())
        for field in dialog.findChildren(QWidget):
            if (value := values.pop(field.accessibleName(), None)) is not None:
                setters = {QLineEdit: "setText", PathField: "set_path", Choice: "setCurrentText"}
                getattr(field, setters[type(field)])(str(value))
        assert not values
        errors = []
        dialog.finished.connect(lambda: errors.append(""))
        dialog.action.click()
        settle()
        if not errors:
            errors.append(dialog.notice.text())
            dialog.reject()
        return errors[0]

    return fill


def test_a_commission_is_prepared_reviewed_approved_and_verified(
    window, page, fill_in, settle, save_as, workspace, worker, server, tmp_path, monkeypatch
):
    monkeypatch.setitem(issuing.prepare.__kwdefaults__, "validate", False)  # The self-check has tests of its own.
    root = set_up_lab(workspace)
    commission, plan = frozen(workspace, worker, small_terms(tmp_path, server.source, at_least=0.8))
    run_plan(workspace, worker, plan)
    window.desk.go_to.emit("reports", commission)
    settle()
    assert len(page.new.tests.selection()) == 2
    assert "password is wrong" in fill_in(page.new.sign_button, **{"Password or PIN": "wrong"})
    register = page.register
    for button, person in zip((page.new.sign_button, register.sign_button, register.sign_button), PEOPLE, strict=True):
        assert fill_in(button, **{"Signatory": person, "Password or PIN": PASSWORD}) == ""
    assert page.notice.text().endswith("-0001: In force")

    save_as(tmp_path / "report.pdf")
    register.save_button.click()
    settle()
    assert fill_in(register.follow_ups["withdrawal"], **{"Reason": "<b>x</b>", "Password or PIN": PASSWORD}) == ""
    assert [entry.status for entry in register.documents.rows] == ["in_review", "valid"]
    assert fill_in(register.return_button, Reason="Not needed") == ""
    assert "Not needed" in register.caution.text()

    page.checks.subject.set_path(tmp_path / "report.pdf")
    page.checks.root.set_path(root)
    page.checks.verify_button.click()
    settle()
    assert all_passed(page.checks.findings)

    register.documents.selectRow(1)
    settle()
    register.figures.selectRow(1)
    test = register.figures.current()[0].test
    register.figures.activated.emit(register.figures.currentIndex())
    settle()
    assert window.show_page("results").tests.current().test.value.number == test


def test_the_window_creates_a_root_and_creates_and_imports_identities(page, fill_in, workspace, tmp_path, monkeypatch):
    tab, passwords = page.signatories, {"Password": PASSWORD, "Password again": PASSWORD}
    page.tabs.setCurrentWidget(tab)
    assert "outside the workspace" in fill_in(tab.root_button, Lab="Lab", **{"Save in": workspace.folder}, **passwords)
    assert fill_in(tab.root_button, Lab="Lab", **{"Save in": tmp_path / "root"}, **passwords) == ""
    questions = []
    monkeypatch.setattr("views.reports.signatories.confirm", lambda _tab, question, _action: questions.append(question))
    tab.root_button.click()
    assert questions[0].startswith("Replace the lab's root?")
    places = {"Save in": tmp_path / "keys", "The root's password": PASSWORD}
    assert fill_in(tab.create_button, Signatory="../张 三", **places, **passwords) == ""
    (tmp_path / "other.pfx").write_bytes(lab_keys()[1][0].locked("other"))
    assert fill_in(tab.import_button, **{"Where the key is": tmp_path / "other.pfx", "Password or PIN": "other"}) == ""
    assert [(each.person.name, each.person.issuer) for each in tab.people.rows] == [
        ("../张 三", "Lab"),
        (PEOPLE[0], "Test lab root"),
    ]
    assert identities.key_of(tab.people.rows[0], PASSWORD).name == "../张 三"
    assert [path.name for path in (tmp_path / "keys").iterdir()] == ["_张_三.p12"]
    assert not any(PASSWORD.encode() in path.read_bytes() for path in workspace.folder.rglob("*") if path.is_file())
