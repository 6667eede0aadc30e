"""Archives of rated and of vision tests."""

import zipfile

from msgspec.structs import replace
from PIL import Image

from app.reports.archive import write_archive
from app.reports.checking import verify
from app.testing.records import Opinion
from tests.support.panels import draw, enrol, imported_test, output_of, rate_all
from tests.support.reports import faults, issue, set_up_lab


def archived(workspace, worker, tests, path):
    write_archive(workspace, issue(workspace, worker, tests)[0], path)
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
