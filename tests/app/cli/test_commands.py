import json
import shutil
import subprocess
import time

import psutil
import pytest

from engines.datasets.shapes import write_pool
from models_local import REFERENCE_MODELS
from tests.support.chat_server import add_up, http_error
from tests.support.command import PROGRAM, hengjian, hengjian_json
from tests.support.files import read_jsonl, write_jsonl, write_sums
from tests.support.hub import SMOLLM2, hub_model
from tests.support.shared import DATA, needs_data


def run_sums(tmp_path, server, count):
    data = write_sums(tmp_path / "sums.jsonl", count)
    return ("run", "--task", "45288.2/5.1.4", "--data", data, "--model", server.url, "--workspace", tmp_path / "w")


def test_tasks_are_listed():
    maths = next(task for task in hengjian_json("tasks") if task["id"] == "45288.2/5.1.4")
    assert (
        maths.items() >= {"name_zh": "数学推理", "name_en": "Mathematical reasoning", "metrics": ["accuracy"]}.items()
    )


def test_a_finished_run_is_shown_and_not_repeated(tmp_path, server, monkeypatch):
    monkeypatch.setenv("HENGJIAN_API_KEY", "sk-very-secret")
    command = run_sums(tmp_path, server, 4)
    first = hengjian_json(*command, "--answers", tmp_path / "answers.jsonl")
    assert (first["items"], first["counts"]["ok"], first["metrics"]["accuracy"]["runs"]) == (4, 12, [1, 1, 1])
    assert "finished already" in hengjian(*command).stderr
    assert len(server.requests) == 12
    assert hengjian_json(*command, "--again")["test"] == 2
    rescored = hengjian_json("score", *command[1:5], "--predictions", tmp_path / "answers.jsonl")
    recorded = hengjian_json(*command[:5], *command[-2:], "--predictions", tmp_path / "answers.jsonl")
    assert rescored["metrics"] == recorded["metrics"] == first["metrics"]
    assert not [file for file in tmp_path.rglob("*") if file.is_file() and b"very-secret" in file.read_bytes()]


def test_an_incomplete_run_exits_with_1(tmp_path, server):
    server.script(http_error(500, "out of memory"))
    assert "out of memory" in hengjian(*run_sums(tmp_path, server, 2), "--set", "retries=0", status=1).stderr


def test_a_killed_run_resumes_with_nothing_lost_or_doubled(tmp_path, server):
    server.reply = lambda prompt: time.sleep(0.05) or add_up(prompt)
    command = (*run_sums(tmp_path, server, 150), "--answers", tmp_path / "answers.jsonl")
    for kill_after in (100, 250):
        with subprocess.Popen([*PROGRAM, *map(str, command)], stderr=subprocess.DEVNULL) as process:
            while len(server.requests) < kill_after and process.poll() is None:
                time.sleep(0.005)
            children = psutil.Process(process.pid).children()
            process.kill()
        _gone, alive = psutil.wait_procs(children, timeout=3)
        assert all(child.status() == psutil.STATUS_ZOMBIE for child in alive)
        assert hengjian_json("verify", tmp_path / "w")["ok"]
    hengjian("tests", "show", 1, "--workspace", tmp_path / "w", "--answers", tmp_path / "kept.jsonl", status=1)
    kept, server.requests = read_jsonl(tmp_path / "kept.jsonl"), []
    assert hengjian_json(*command)["counts"] == {"ok": 450, "unanswered": 0, "truncated": 0, "failed": 0}
    assert 0 < len(kept) == 450 - len(server.requests)
    rows = read_jsonl(tmp_path / "answers.jsonl")
    assert [(row["run"], row["id"], row["correct"]) for row in rows] == [
        (r, f"q{n}", True) for r in (1, 2, 3) for n in range(150)
    ]


@pytest.mark.parametrize(
    ("broken", "content", "cause"),
    [
        ("model/model.onnx", "junk", "model.onnx: this is not a usable ONNX model"),
        ("model/config.json", "{", "config.json: the file cannot be read"),
        ("model/preprocessor_config.json", '{"size": 20}', "the model refuses its input"),
        ("pool/star/0008.png", "junk", "0008.png: the image cannot be read"),
    ],
)
def test_a_broken_file_is_named(tmp_path, broken, content, cause):
    model = shutil.copytree(REFERENCE_MODELS["shapes-small"], tmp_path / "model")
    write_pool(tmp_path / "pool", 10, 0)
    (tmp_path / broken).write_text(content)
    command = ("run", "--task", "45288.4/6.1.1", "--data", tmp_path / "pool", "--model", model)
    assert cause in hengjian(*command, "--workspace", tmp_path / "w", status=2).stderr


def test_a_model_is_registered_and_forgotten(tmp_path):
    hengjian("models", "add", REFERENCE_MODELS["shapes-small"] / "model.onnx", "--name", "客户模型")
    assert "客户模型" in [model["name"] for model in hengjian_json("models")]
    assert (
        "already" in hengjian("models", "add", REFERENCE_MODELS["shapes-large"], "--name", "客户模型", status=2).stderr
    )
    hengjian("models", "remove", "客户模型")
    assert "客户模型" not in hengjian("models", "list").stdout


def test_messages_come_in_chinese():
    assert (
        "没有任务"
        in hengjian("score", "--task", "x", "--data", "a", "--predictions", "b", "--language", "zh", status=2).stderr
    )


@needs_data
@pytest.mark.parametrize(("task", "data"), [("maths", "gsm8k"), ("commonsense", "cmmlu")])
def test_a_real_language_model_on_real_data(tmp_path, task, data):
    options = (
        "--sample",
        4,
        "--set",
        "max_new_tokens=6",
        "--workspace",
        tmp_path / "w",
        "--answers",
        tmp_path / "a.jsonl",
    )
    result = hengjian_json(
        "run", "--task", task, "--data", DATA / data, "--model", hub_model(SMOLLM2).location, *options
    )
    replies = [row["output"] for row in read_jsonl(tmp_path / "a.jsonl")]
    assert all(replies)
    assert replies == replies[:4] * 3
    assert (result["complete"], len(result["model"]["files"])) == (True, 6)


@needs_data
@pytest.mark.parametrize("model", ["6b_finetuning", "6b_verification", "175b_finetuning", "175b_verification"])
def test_gsm8k_verdicts_equal_the_authors(tmp_path, model):
    solutions = DATA / "gsm8k/example_model_solutions.first250.jsonl"
    options = (
        "--predictions",
        solutions,
        "--set",
        f"output_column={model}.solution",
        "--answers",
        tmp_path / "a.jsonl",
    )
    result = hengjian_json("score", "--task", "maths", "--data", DATA / "gsm8k", *options)
    verdicts = [row["correct"] for row in read_jsonl(tmp_path / "a.jsonl")]
    assert verdicts[:250] == [row[model]["is_correct"] for row in read_jsonl(solutions)]
    assert (result["items"], result["causes"]["absent"]) == (1319, 1319 - 250)


@needs_data
@pytest.mark.parametrize("direction", ["en-zh", "zh-en"])
@pytest.mark.parametrize("system", ["GPT-4-1106-preview", "WMT_Winners"])
def test_wmt22_equals_the_reference_tools(tmp_path, direction, system):
    target = direction[-2:]
    files = [DATA / "wmt22" / direction / f"{name}.{target}" for name in ("reference", f"hyp.{system}")]
    expected = json.loads((DATA / "wmt22/expected.json").read_text("utf-8"))["results"][f"{direction}/{files[1].name}"]
    metrics = hengjian_json("score", "--task", "45288.2/5.2.3", "--data", files[0], "--predictions", files[1])[
        "metrics"
    ]
    assert metrics["bleu"]["value"] * 100 == pytest.approx(
        expected["bleu_tok_zh" if target == "zh" else "bleu_tok_13a"]["score"]
    )
    for number, file in enumerate(files):
        (tmp_path / f"{number}.txt").write_bytes(b"\n".join(file.read_bytes().split(b"\n")[:200]))
    metrics = hengjian_json(
        "score", "--task", "translation", "--data", tmp_path / "0.txt", "--predictions", tmp_path / "1.txt"
    )["metrics"]
    assert metrics["rouge_l"]["value"] == pytest.approx(expected["rouge_first_200_segments"]["rougeL"]["f1"], abs=1e-6)


@needs_data
def test_gaokao_replies_give_213_of_287(tmp_path):
    rows = json.loads(next((DATA / "gaokao-mcq").glob("gpt-4*.json")).read_text("utf-8"))["example"]
    table = [
        {
            "id": row["index"],
            "input": row["question"],
            "reference": row["standard_answer"][0],
            "output": row["model_output"],
        }
        for row in rows
    ]
    path = write_jsonl(tmp_path / "gaokao.jsonl", table)
    result = hengjian_json("score", "--task", "45288.2/5.1.8", "--data", path, "--predictions", path)
    assert result["metrics"]["accuracy"]["value"] == pytest.approx(213 / 287)
