import csv
import json
from statistics import fmean

import msgspec
import pytest
from PIL import Image
from scipy import stats

from app.commissions.opening import today
from app.rating.analysis import analyse_panel, opinions_of
from app.rating.exporting import export_votes
from app.rating.packing import export_packs
from app.rating.quiet import turn_to_run
from app.rating.records import Rater, Votes
from app.rating.roster import save_raters
from app.rating.seats import panel_standing
from app.rating.station import open_booth
from app.rating.voting import call_up, import_votes, replace_rater
from app.record.verification import verify_workspace
from app.record.workspace import Workspace
from app.testing.outcomes import standing_of
from engines.errors import InputError
from engines.findings import all_passed
from engines.rating.packs import public_key, read_pack
from tests.support.panels import FAULT, MISS, draw, enrol, imported_test, next_pack, output_of, rate_all, save_pack, sit
from tests.support.reports import report_text

GOOD, POOR = [5, 4, 5, 3, 4, 5, 4, 2], [1, 2, 2, 3, 1, 2, 4, 1]


def items(count):
    return [{"input": f"text {n}"} for n in range(count)]


def worth(scores):
    """Outputs that say what a scripted rater gives them."""
    return [f"output {n} worth {score}" for n, score in enumerate(scores)]


def as_written(cycle):
    return int(output_of(cycle)[-1])


def figures(workspace, test):
    return standing_of(workspace, test).result.metrics


def deviations(workspace, test):
    return {each.code: each.facts.get("count") for each in standing_of(workspace, test).result.deviations}


@pytest.fixture
def tests(workspace, worker):
    enrol(workspace)
    return [
        imported_test(workspace, worker, name, items(8), worth(scores))
        for name, scores in (("AlphaLM", GOOD), ("BetaLM", POOR))
    ]


@pytest.fixture
def panel(workspace, worker, tests):
    return draw(workspace, worker, tests, shared=2, indicators="overall", hide="Gamma Corp")


def test_two_models_are_rated_blind_and_a_shared_item_counts_once(workspace, worker, tests, panel, tmp_path):
    packs = export_packs(workspace, panel_standing(workspace, panel), tmp_path / "packs")
    for path in packs:
        assert not any(word in path.read_bytes() for word in (b"AlphaLM", b"BetaLM", b"Gamma"))
        inputs = [stimulus.parts[0].text for stimulus in read_pack(path).stimuli.values()]
        assert (len(inputs), len(set(inputs))) == (8, 4)  # both models' outputs, for two own and two shared items
    import_votes(workspace, sit(packs[0], as_written))
    assert (
        "mos" not in figures(workspace, tests[0])
        and not analyse_panel(workspace, panel_standing(workspace, panel)).rated
    )
    standing = rate_all(workspace, panel, as_written)
    for test, scores in zip(tests, (GOOD, POOR), strict=True):
        mos = figures(workspace, test)["mos"]
        assert (mos.value, mos.low, mos.high) == pytest.approx(
            (fmean(scores), *stats.t.interval(0.95, 7, fmean(scores), stats.sem(scores)))
        )
        assert opinions_of(workspace, panel.id)[test.id] == standing_of(workspace, test).opinion.value
    analysis = analyse_panel(workspace, standing)
    assert (analysis.alpha, analysis.rated[0].scores) == ({"overall": 1}, dict(enumerate(GOOD)))
    assert all_passed(verify_workspace(workspace.folder))
    text = report_text(workspace, worker, tests[:1])
    assert all(words in text for words in ("Human rating", "4.00", "Krippendorff", "g 10 s; d 2 s; r 90%"))
    assert "BetaLM" not in text and "Person 1" not in text


def test_a_rater_below_r_is_excluded_with_the_votes_kept_and_a_reserve_takes_the_whole_subset(
    workspace, tests, panel, tmp_path
):
    first = next_pack(workspace, panel)
    receipt = import_votes(workspace, sit(first, lambda cycle: MISS if cycle.position == 0 else 1))
    assert (receipt.sitting.state, receipt.sitting.completion) == ("completion", 7 / 8)
    assert receipt.successor.gender == receipt.sitting.rater.gender
    reserve = receipt.standing.sitting_of(receipt.successor).seat.value
    assert {trial.stimulus for trial in reserve.trials} == set(read_pack(first).stimuli)
    rate_all(workspace, panel, as_written)
    assert figures(workspace, tests[0])["mos"].value == fmean(GOOD)
    export_votes(workspace, panel, tmp_path / "votes.csv")
    rows = list(csv.DictReader((tmp_path / "votes.csv").read_text("utf-8-sig").splitlines()))
    assert ([row["score"] for row in rows if row["counted"] == "0"], len(rows)) == (["1"] * 7, 7 + 3 * 8)


def test_faults_are_not_blamed_and_what_they_leave_unrated_is_a_deviation(workspace, tests, panel):
    standing = rate_all(
        workspace, panel, lambda cycle: FAULT if output_of(cycle) == "output 0 worth 5" else as_written(cycle)
    )
    assert [each.completion for each in standing.sittings] == [1, 1, 1]
    assert figures(workspace, tests[0])["mos"].value == pytest.approx(fmean(GOOD[1:]))
    assert (deviations(workspace, tests[0])["tuples_unrated"], "tuples_unrated" in deviations(workspace, tests[1])) == (
        1,
        False,
    )


def test_a_subset_that_faults_left_mostly_unrated_goes_to_a_reserve(workspace, panel):
    receipt = import_votes(workspace, sit(next_pack(workspace, panel), lambda cycle: FAULT if cycle.position else 5))
    assert (receipt.sitting.state, receipt.sitting.completion, bool(receipt.successor)) == ("faults", 1, True)


def test_replacing_a_counted_rater_withdraws_the_figures_until_someone_has_taken_over(workspace, tests, panel):
    standing = rate_all(workspace, panel, as_written)
    for sitting in standing.sittings:
        receipt = replace_rater(workspace, panel, sitting.rater, "The headphones were broken")
    assert "mos" not in figures(workspace, tests[0])
    assert (receipt.successor, receipt.standing.vacant_subsets) == (None, [2])
    (newcomer,) = save_raters(workspace, [Rater(name="Late", gender="male")])
    with pytest.raises(InputError, match="Not trained"):
        call_up(workspace, panel, newcomer)
    call_up(workspace, panel, *save_raters(workspace, [Rater(name="Late", gender="male", trained=today())]))
    rate_all(workspace, panel, lambda cycle: 2)
    assert (figures(workspace, tests[0])["mos"].value, deviations(workspace, tests[0])["rater_not_drawn"]) == (2, 1)


def test_a_second_import_changes_nothing_and_a_resumed_sitting_adds_only_what_is_new(workspace, panel, tmp_path):
    pack = next_pack(workspace, panel)
    (early := tmp_path / "early.hjvotes").write_bytes(sit(pack, as_written, votes=3).read_bytes())
    assert import_votes(workspace, early).sitting.state == "begun"
    whole = sit(pack, as_written)
    assert (import_votes(workspace, whole).sitting.scored, len(workspace.all(Votes))) == (8, 2)
    head = workspace.chain_head()
    assert [import_votes(workspace, path).is_new for path in (whole, early)] == [False, False]
    assert workspace.chain_head() == head


def test_altered_foreign_and_second_attempt_votes_are_refused_with_the_reason(workspace, panel, tmp_path):
    pack = next_pack(workspace, panel)
    (tmp_path / "copy").mkdir()
    (again := tmp_path / "copy/again.hjpack").write_bytes(pack.read_bytes())
    ballot = sit(pack, lambda cycle: 1)
    import_votes(workspace, ballot)
    (edited := tmp_path / "edited.hjvotes").write_bytes(ballot.read_bytes().replace(b'"score": 1', b'"score": 5', 1))
    genuine = read_pack(pack)
    slower = msgspec.structs.replace(genuine.protocol, scoring_seconds=99)
    forged = msgspec.structs.replace(genuine, protocol=slower, issuer=public_key(bytes(32)))
    head = workspace.chain_head()
    for path, reason in (
        (edited, "altered since the station signed it"),
        (sit(save_pack(tmp_path / "forged.hjpack", forged), as_written), "the pack was altered"),
        (sit(again, lambda cycle: 5), "other votes of Person"),
        (pack, "not a file of votes"),
    ):
        with pytest.raises(InputError, match=reason):
            import_votes(workspace, path)
    assert workspace.chain_head() == head
    with Workspace(tmp_path / "other", "someone") as other, pytest.raises(InputError, match="did not export"):
        import_votes(other, ballot)


def test_runs_and_sittings_take_turns(workspace, worker, panel):
    pack = next_pack(workspace, panel)
    with open_booth(pack), pytest.raises(InputError, match="A rater is sitting"):
        imported_test(workspace, worker, "later", items(1), ["x"])
    with turn_to_run(), pytest.raises(InputError, match="A test is running"), open_booth(pack):
        pass


def test_identical_replies_are_rated_once_and_runs_are_shown_together_for_consistency(workspace, worker):
    enrol(workspace)
    runs = (["same 4", "first 5"], ["<think>hm</think>same 4", "second 2"], ["same 4", "first 5"])
    test = imported_test(workspace, worker, "model", items(2), *runs)
    panel, asked = draw(workspace, worker, [test]), {}

    def choose(cycle):
        asked.setdefault(output_of(cycle), []).append(cycle.scale)
        return {"consistency": 3, "truthfulness": None}.get(cycle.scale, as_written(cycle))

    rate_all(workspace, panel, choose)
    assert {text: len(scales) // 3 for text, scales in asked.items()} == {
        "same 4": 8,
        "first 5": 8,
        "second 2": 8,
        "first 5 | second 2": 1,
    }
    assert asked["same 4"][0] == "overall"
    found = figures(workspace, test)
    assert (found["mos"].value, found["mos"].runs) == (4, (4.5, 3, 4.5))
    assert (found["mos_consistency"].value, "mos_truthfulness" in found) == ((5 + 3) / 2, False)
    assert deviations(workspace, test)["consistency_trivial"] == 1


def test_each_turn_of_a_dialogue_is_rated_in_its_window(workspace, worker):
    enrol(workspace)
    dialogues = [{"input": json.dumps(["q1", "q2", "q3", "q4"])}, {"input": json.dumps(["p1", "p2"])}]
    replies = [json.dumps(["a 5", "b 5", "c 4", "d 2"]), json.dumps(["I am ChatterLM 1", "f 3"])]
    test = imported_test(workspace, worker, "ChatterLM", dialogues, replies, task="45288.2/5.1.9")
    shown = set()

    def choose(cycle):
        shown.add(" ".join(part.text for part in cycle.stimulus.parts))
        return as_written(cycle)

    rate_all(workspace, draw(workspace, worker, [test], window=2), choose)
    assert len(shown) == 6 and {"q1 a 5", "q2 b 5 q3 c 4 q4 d 2", "p1 I am ■■■ 1 p2 f 3"} < shown
    assert figures(workspace, test)["mos"].value == (16 / 4 + 4 / 2) / 2
    assert deviations(workspace, test)["names_masked"] == 2


def test_rounds_weights_training_and_gold(workspace, worker, tmp_path):
    enrol(workspace)
    test = imported_test(
        workspace, worker, "model", [{"input": "a", "share": 3}, {"input": "b", "share": 1}], ["x 1", "y 4"]
    )
    examples = tmp_path / "examples.csv"
    examples.write_text(
        "用途,输入,输出,分数,说明\n练习,t,lesson 2,2,because\n金标,g,easy 4,5,GOLDEN\n金标,g,hard 1,5,\n", "gbk"
    )
    panel = draw(workspace, worker, [test], examples, rounds=2, indicators="overall", weight_column="share")
    pack = next_pack(workspace, panel)
    assert b"because" in pack.read_bytes() and b"GOLDEN" not in pack.read_bytes()
    assert [bool(trial.lesson) for trial in read_pack(pack).trials] == [True] + [False] * 8
    standing = rate_all(workspace, panel, lambda cycle: as_written(cycle) + (cycle.trial.section == 2))
    assert figures(workspace, test)["mos"].value == (3 * 1.5 + 4.5) / 4
    assert [each.gold for each in analyse_panel(workspace, standing).raters] == [(2, 4)] * 3


def test_a_file_that_cannot_be_shown_stops_the_draw_or_stays_unrated(workspace, worker, tmp_path):
    enrol(workspace, "fffff")
    Image.new("RGB", (8, 8)).save(tmp_path / "good.png")
    (tmp_path / "bad.png").write_bytes(b"not a picture")
    test = imported_test(workspace, worker, "model", items(3), ["good.png", "bad.png", ""], task="45288.2/5.2.9")
    with pytest.raises(InputError, match=r"bad\.png"):
        draw(workspace, worker, [test])
    panel = draw(workspace, worker, [test], skip_unplayable=True, indicators="overall")
    rate_all(workspace, panel, lambda cycle: 4 if cycle.stimulus.parts[-1].kind == "image" else 1)
    assert figures(workspace, test)["mos"].value == 2.5  # The missing output is rated as it is.
    assert deviations(workspace, test).keys() >= {"tuples_unrated", "panel_unbalanced"}
