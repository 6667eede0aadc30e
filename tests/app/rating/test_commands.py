from pathlib import Path

from app.commissions.opening import today
from app.demo.panel import leave_panel
from app.rating.records import Votes
from engines.rating.packs import read_pack
from tests.support.command import hengjian, hengjian_json
from tests.support.panels import enrol, imported_test, next_pack, sit


def test_ratings_analyse(tmp_path):
    (path := tmp_path / "votes.csv").write_text("rater,item,score\na,x,5\nb,x,4\na,y,2\n")
    found = hengjian_json("ratings", "analyse", path)
    assert (found["mos"]["value"], found["bt500_rejected"], found["alpha_ordinal"]) == (3.25, [], 0)
    assert (found["items"]["x"]["value"], found["items"]["y"]["low"]) == (4.5, None)
    path.write_text("rater,item\na,x\n")
    assert "no column “score”" in hengjian("ratings", "analyse", path, status=2).stderr


def test_a_panel_from_the_command_line(workspace, worker, tmp_path):
    imported_test(workspace, worker, "model", [{"input": "a"}], ["b"])
    enrol(workspace, "ffmm")
    here = ("--workspace", workspace.folder)
    hengjian("raters", "save", "戊", "--gender", "男", "--trained", today(), *here)
    drawn = hengjian_json("ratings", "draw", "--test", 1, "--set", "g=5", "--set", "indicators=overall", *here)
    assert (drawn["settings"]["scoring_seconds"], len(drawn["raters"]), len(drawn["reserves"])) == (5, 3, 2)
    packs = hengjian_json("ratings", "export", 1, "--out", tmp_path / "out", *here)["packs"]
    ballots = [sit(Path(pack), lambda cycle, score=score: score) for pack, score in zip(packs, (2, 3, 5), strict=True)]
    outcome = hengjian_json("ratings", "import", packs[0], *ballots, *here, status=2)
    assert (len(outcome["refused"]), outcome["imported"][-1]["panel_complete"]) == (1, True)
    assert "3.33" in hengjian("ratings", "show", 1, *here).stdout


def test_the_demo_leaves_a_panel_with_an_image_a_sound_and_a_video_and_no_vote(workspace, worker):
    pack = read_pack(next_pack(workspace, leave_panel(workspace, worker)))
    assert (pack.kinds, workspace.all(Votes)) == ({"text", "image", "audio", "video"}, [])
