"""Archives of rated, vision, code and hand-entered tests."""

import zipfile

from msgspec.structs import replace
from PIL import Image

from app.manual.entering import Entry, enter, open_steps
from app.reports.archive import write_archive
from app.reports.checking import verify
from app.testing.outcomes import standing_of
from app.testing.preparing import Order, prepare_test
from app.testing.records import Opinion
from app.testing.running import run_test
from engines.datasets.items import Media
from engines.models.interface import Response
from engines.models.sources import manual_source
from tests.support.files import write_sums
from tests.support.media_server import png
from tests.support.panels import draw, enrol, imported_test, output_of, rate_all
from tests.support.reports import faults, issue, set_up_lab
from tests.support.sandbox import needs_sandbox


def archived(workspace, worker, tests, path, **request):
    write_archive(workspace, issue(workspace, worker, tests, **request)[0], path)
    with zipfile.ZipFile(path) as archive:
        return b"".join(map(archive.read, archive.namelist()))


def test_votes_are_recounted_and_other_tests_and_faces_stay_out(workspace, worker, tmp_path):
    roots, items = [set_up_lab(workspace)], [{"input": f"Text {n}", "reference": "Short"} for n in range(3)]
    ours = imported_test(workspace, worker, "ours", items, ["score 3", "score 4", "score 5"])
    theirs = imported_test(workspace, worker, "theirs", [{"input": "Another client's item"}], ["their reply 2"])
    enrol(workspace)
    rate_all(
        workspace,
        draw(workspace, worker, [ours, theirs], indicators="overall"),
        lambda cycle: int(output_of(cycle)[-1]),
    )
    Image.effect_noise((16, 16), 50).save(tmp_path / "face.png")
    faces = imported_test(
        workspace, worker, "faces", [{"image": "face.png", "reference": "Li"}], ["Li"], task="45288.4/B.2.2"
    )

    content = archived(workspace, worker, [ours, faces], tmp_path / "a.zip")
    assert [each.passed for each in verify(tmp_path / "a.zip", roots) if each.check == "recomputed"] == [True, True]
    assert b"Text 2" in content
    for secret in (b"Another client's item", b"their reply", (tmp_path / "face.png").read_bytes()):
        assert secret not in content

    opinion = workspace.latest(Opinion, ours.id).value
    with workspace.change("flatter") as change:
        change.add(replace(opinion, metrics={"mos": replace(opinion.metrics["mos"], value=4.5)}), ours.id)
    archived(workspace, worker, [ours], tmp_path / "b.zip")
    assert faults(verify(tmp_path / "b.zip", roots))["recomputed"].endswith("metrics.mos.value 4.5 → 4.0")


def recomputed(path, root):
    return [each.passed for each in verify(path, [root]) if each.check == "recomputed"]


@needs_sandbox
def test_programs_are_run_again(workspace, worker, tmp_path):
    root, items = set_up_lab(workspace), [{"input": f"Give {n}", "test": f"assert f() == {n}"} for n in (1, 2)]
    test = imported_test(workspace, worker, "coder", items, ["def f(): return 1"] * 2, task="code-generation")
    assert standing_of(workspace, test).result.metrics["pass_at_1"].value == 0.5
    archived(workspace, worker, [test], tmp_path / "a.zip", despite_incomplete="No panel was asked for")
    assert recomputed(tmp_path / "a.zip", root) == [True]


def test_entered_outputs_are_marked_again_and_their_screenshots_go_along(workspace, worker, tmp_path):
    root, data = set_up_lab(workspace), write_sums(tmp_path / "sums.jsonl", 2)
    test = prepare_test(workspace, worker, Order(task="maths", data=data, model=manual_source("App", "", "1"), runs=1))
    run_test(workspace, worker, test)
    screenshots = (Media("image", "s.png", content=png()),)
    enter(workspace, worker, test, [Entry(step, Response("100"), screenshots) for step in open_steps(workspace, test)])
    assert standing_of(workspace, test).result.metrics["accuracy"].value == 0.5
    assert png() in archived(workspace, worker, [test], tmp_path / "a.zip")
    assert recomputed(tmp_path / "a.zip", root) == [True]
