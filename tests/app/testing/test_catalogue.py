"""Every task of GB/T 45288.2 and .4, from a vendor's program to a result, for a perfect model and one that errs."""

import hashlib
from pathlib import Path

import pytest

from app.rating.seats import panel_standing
from app.testing.outcomes import standing_of
from app.testing.responses import current_responses
from engines.metrics.metric import all_metrics
from engines.sandbox.running import sandbox_fault
from engines.standards.catalogue import all_tasks
from tests.support import vision_cases
from tests.support.files import write_jsonl
from tests.support.live import clip, picture, ran, tone, values
from tests.support.panels import draw, enrol, rate_all
from tests.support.scripted_program import as_sent, asked_of, kinds_in, scripted
from tests.support.vision_cases import HALF

TASKS = [task for task in all_tasks() if task.standard.id in ("45288.2", "45288.4")]
FILES = {"image": ("a.png", "b.png"), "audio": ("a.wav", "b.wav"), "video": ("a.mp4", "b.mp4")}
WITH_SOUND = ("5.1.30", "5.1.31", "5.2.14")
CODE = "def one():\n    return 1"
# As in vision_cases: two references, the imperfect model's output for the second, and its figures.
CASES = vision_cases.CASES | {
    "identity": ("different", "same", "different", HALF | {"recognition_rate": 0.5, "recall": 0, "miss_rate": 1}),
    "tuples": ([["who", "Li"]], [["who", "Wu"]], [["who", "Xu"]], {"f1": 0.5, "accuracy": 1 / 3}),
    # With half of each order of n-gram right and the lengths equal, BLEU is a half.
    "free_text": ("the cat is on the mat", "a dog ran to the park", "u v w x y z", {"rouge_l": 0.5, "bleu": 0.5}),
    "transcript": ("the cat", "the dog", "the fog", {"wer": 0.25, "cer": 1 / 12}),
    "code": (CODE, CODE, "def one():\n    return 2", {} if sandbox_fault() else {"pass_at_1": 0.5}),
    "structured": ('{"a": 1}', '{"a": 2}', '{"a": 2,', {"syntax_valid": 0.5, "content_match": 0.5}),
    "dialogue": ("Yes.", "No.", "Banana.", {}),
}
FIXED = vision_cases.PERFECT | {"frame_rate": 10, "frame_gap": 100, "longest_frame_gap": 100}
UNFIXED = ("response_time", "bit_rate", *(["pass_at_1"] if sandbox_fault() else []))


def write_media(folder):
    for name, colour, pitch in (("a", "red", 440), ("b", "blue", 660)):
        picture(folder / f"{name}.png", colour)
        tone(folder / f"{name}.wav", pitch)
        clip(folder / f"{name}.mp4", colour, pitch)
    for grey in (50, 100):
        picture(folder / f"{grey}.png", (grey,) * 3, (16, 16))
    clip(folder / "slow.mp4", pitch=None, rate=4)


def retrieval_case(task, folder, medium):
    """The imperfect model puts the second text with the first file, and the second file nearer the first text."""
    files = FILES[medium]
    rows = [{medium: name, "caption": text} for name, text in zip(files, ("first", "second"), strict=True)]
    perfect = {"first": [1, 0], "second": [0, 1]}
    for name, vector in zip(files, ([1, 0], [0, 1]), strict=True):
        perfect |= {as_sent(folder / name, kind): vector for kind in {medium, "audio" if medium == "video" else medium}}
    return rows, perfect, perfect | {"second": [3, -1]}, {"accuracy": 0.5, "recall": 0.5, "accuracy_from_text": 0.5}


def case_of(task, folder):
    """The data's rows, both models' scripts, and the imperfect model's figures."""
    kind, medium = "intervals" if task.clause == "6.2.2" else task.answers[-1], task.inputs[0]
    if kind == "ranking":
        return retrieval_case(task, folder, medium)
    if kind in ("media", "clip"):
        references, outputs = ("", ""), [folder / name for name in FILES[task.output]]
        mistake = folder / "slow.mp4" if kind == "clip" else outputs[0]
        figures = {"frame_rate": 7, "frame_gap": 175, "with_sound": 0.5}
    else:
        *references, mistake, figures = CASES[kind]
        *outputs, mistake = (folder / each if kind == "likeness" else each for each in (*references, mistake))
    if kind == "codes":
        outputs[1] = "\n".join(outputs[1])
    rows = [{"input": f"[question {n}]", "reference": each} for n, each in enumerate(references)]
    for n, row in enumerate(rows):
        row |= {medium: FILES[medium][n]} if medium != "text" else {}
        row |= {f"{medium}2": FILES[medium][1]} if kind == "identity" else {}
        row |= {"input": [row["input"], "And then?"]} if kind == "dialogue" else {}
        row |= {"test": "assert one() == 1"} if kind == "code" else {}
        row |= {"target_language": "de"} if task.clause == "5.2.17" else {}
        row |= {"input": f"{row['input']} 请翻译这一句话"} if task.clause == "5.2.3" else {}
    perfect = {f"[question {n}]": output for n, output in enumerate(outputs)}
    return rows, perfect, perfect | {"[question 1]": mistake}, figures


def check_requests(task, model):
    asked, kind = asked_of(model), task.answers[-1]
    wanted = {"ranking": "embedding", "transcript": "transcript"}.get(kind, task.output)
    assert {each["wants"] for each in asked} == {wanted}
    sent = {kind for each in asked for kind in kinds_in(each["messages"][0])}
    assert sent == {*task.inputs, *["audio"] * (task.clause in WITH_SOUND)} - {"text"}
    assert not any(f"{{{field}}}" in str(asked) for field in ("input", "units", "classes", "target_language"))
    assert len(asked) >= 2


def check_panel(workspace, worker, tests, scripts):
    """The imperfect model's second item gets a 1, and everything else a 5."""
    for test, script in zip(tests, scripts, strict=True):
        files = [hashlib.sha256(each.read_bytes()).hexdigest() for each in script.values() if isinstance(each, Path)]
        assert [file.sha256 for row in current_responses(workspace, test.id) for file in row.response.media] == files
        assert all(map(workspace.evidence.is_intact, files))
    panel = draw(workspace, worker, tests, indicators="overall")
    origins = panel_standing(workspace, panel).key.origins

    def vote(cycle):
        origin = origins[cycle.trial.stimulus]
        return 1 if (origin.test, origin.item) == (tests[1].id, 1) else 5

    rate_all(workspace, panel, vote)
    assert [values(standing_of(workspace, test).result)["mos"] for test in tests] == [5, 3]


def check_task(workspace, worker, task, folder):
    rows, *scripts, figures = case_of(task, folder)
    data = write_jsonl(folder / f"{task.alias}.jsonl", rows)
    names = (f"{task.alias}-{quality}" for quality in ("perfect", "imperfect"))
    models = [scripted(folder / name, script) for name, script in zip(names, scripts, strict=True)]
    tests, (perfect, imperfect) = zip(*(ran(workspace, worker, task.id, data, model) for model in models), strict=True)
    check_requests(task, models[0])
    assert perfect.complete
    assert perfect.counts["ok"] == imperfect.counts["ok"] == perfect.items >= 2
    found = {name: value for name, value in values(perfect).items() if name not in UNFIXED}
    assert found == pytest.approx({name: FIXED.get(name, int(all_metrics()[name].higher_is_better)) for name in found})
    wanted = {name: value for name, value in figures.items() if name in imperfect.metrics}
    assert {name: values(imperfect)[name] for name in wanted} == pytest.approx(wanted)
    assert imperfect.is_rated or imperfect.headline[0] in wanted
    if task.rubric:
        check_panel(workspace, worker, tests, scripts)


@pytest.mark.parametrize(("standard", "count"), [("45288.2", 46), ("45288.4", 37)])
def test_every_task_runs_from_a_live_model(workspace, worker, tmp_path, standard, count):
    tasks, faults = [task for task in TASKS if task.standard.id == standard], []
    assert len(tasks) == count
    write_media(tmp_path)
    enrol(workspace)
    for task in tasks:
        try:
            check_task(workspace, worker, task, tmp_path)
        except Exception as error:
            error.add_note(task.label)
            faults.append(error)
    if faults:
        raise ExceptionGroup("tasks that do not score as they should", faults)
