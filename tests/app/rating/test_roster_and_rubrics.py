from datetime import date, timedelta

import pytest
from msgspec.structs import replace

from app.commissions.opening import today
from app.rating.records import Rater, RubricVersion
from app.rating.roster import import_roster, roster, save_raters
from app.rating.rubrics import export_rubric, find_rubric, import_rubrics
from engines.errors import InputError
from tests.support.panels import draw, enrol, imported_test


def test_a_roster_is_imported_and_corrected_without_losing_what_is_known(workspace, tmp_path):
    path = tmp_path / "roster.csv"
    path.write_text("姓名,性别,培训日期,资质,听力\n甲,女,2025年3月1日,汉语,异常\n乙,M,,,\n", "gbk")
    import_roster(workspace, path)
    path.write_text("Name;Sex;Trained\n甲;female;2025/6/2 00:00:00\n", "utf-8")
    import_roster(workspace, path)
    assert roster(workspace) == [
        Rater(code="R01", name="甲", gender="female", qualifications="汉语", trained=date(2025, 6, 2), hearing=False),
        Rater(code="R02", name="乙", gender="male"),
    ]
    assert len(workspace.all(Rater)) == 3


def test_only_trained_raters_are_drawn_and_the_refusal_says_who_is_not(workspace, worker):
    test = imported_test(workspace, worker, "model", [{"input": "a"}], ["b"])
    first, second, *_others = enrol(workspace, "ffmmfm")
    save_raters(workspace, [replace(first, trained=today() - timedelta(days=366)), replace(second, trained=None)])
    with pytest.raises(InputError, match=r"the roster has 4\.\nPerson 1: Training has lapsed\nPerson 2: Not trained"):
        draw(workspace, worker, [test])
    assert second.code not in {rater.code for rater in draw(workspace, worker, [test], training_days=400).value.raters}


def test_an_edited_rubric_is_a_new_version(workspace, tmp_path):
    export_rubric(workspace, "speech", path := tmp_path / "speech.toml")
    assert (import_rubrics(workspace, path)["speech"].version, workspace.all(RubricVersion)) == (1, [])
    path.write_text(path.read_text("utf-8").replace("Hard to listen to", "Grating"), "gbk")
    import_rubrics(workspace, path)
    rubric = find_rubric(workspace, "speech")
    assert (rubric.version, rubric.scales[0].levels[1].en) == (2, "Grating")
    path.write_text(path.read_text("gbk").replace("Grating", " "), "utf-8")
    with pytest.raises(InputError, match="needs every text"):
        import_rubrics(workspace, path)
