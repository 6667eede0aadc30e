"""Each vision task, from outputs to a result, for a perfect model and one whose figures are worked out by hand."""

import pytest
from PIL import Image

from engines.answers.kind import kind_named
from engines.evaluation.wording import headline
from engines.metrics.metric import all_metrics
from engines.standards.catalogue import all_tasks
from tests.support.vision import result_of, tables
from tests.support.vision_cases import CASES, PERFECT

CLAUSES_OF_PART_2 = ("5.1.12", "5.1.13", "5.1.14", "5.1.15", "5.1.16", "5.1.29")
TASKS = [task for task in all_tasks() if task.standard.id == "45288.4" or task.clause in CLAUSES_OF_PART_2]


def kind_of(task):
    return "intervals" if task.clause == "6.2.2" else task.answers[-1]


def test_the_catalogue_has_the_37_tasks_with_levels_only_in_clause_6():
    part_4 = [task for task in TASKS if task.standard.id == "45288.4"]
    assert [sum(task.clause[0] == part for task in part_4) for part in "6AB"] == [12, 18, 7]
    assert len(TASKS) == 43
    for task in part_4:
        assert all(bool(each.level) == task.clause.startswith("6") for each in task.abilities)
        assert bool(task.rubric) == ("mos" in task.metrics)
    assert [task.clause for task in TASKS if task.hides_images] == ["B.2.2"]


@pytest.mark.parametrize("task", [task for task in TASKS if kind_of(task) in CASES], ids=lambda task: task.id)
def test_a_perfect_and_an_imperfect_model(tmp_path, task):
    first, second, mistake, figures = CASES[kind_of(task)]
    for grey in (50, 100):
        Image.new("L", (16, 16), grey).save(tmp_path / f"{grey}.png")
    perfect, imperfect = (
        result_of(task.id, *tables(tmp_path, (first, second), (first, output), input="?"))
        for output in (second, mistake)
    )
    assert perfect.counts["ok"] == imperfect.counts["ok"] == 2
    for name, figure in perfect.metrics.items():
        assert figure.value == pytest.approx(PERFECT.get(name, int(all_metrics()[name].higher_is_better)), abs=1e-9), (
            name
        )
    wanted = {name: value for name, value in figures.items() if name in imperfect.metrics}
    assert next(iter(imperfect.metrics)) in wanted
    assert {name: imperfect.metrics[name].value for name in wanted} == pytest.approx(wanted)


@pytest.mark.parametrize("task", [task for task in TASKS if kind_of(task) not in CASES], ids=lambda task: task.id)
def test_what_only_people_can_judge_awaits_their_votes_and_a_missing_output_is_counted(tmp_path, task):
    assert not kind_named(kind_of(task)).needs_reference
    output = {"image": "made.png", "video": "made.mp4", "text": ["A cat.", "Black."]}[task.output]
    for name in ("made.png", "made.mp4"):
        (tmp_path / name).touch()
    result = result_of(task.id, *tables(tmp_path, ("", ""), (output, None), input=["What is it?", "Its colour?"]))
    assert (result.counts["ok"], result.causes, headline(result)) == (1, {"absent": 1}, "Awaiting rating")
