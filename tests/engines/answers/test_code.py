import gzip
import json

import pytest

from app.testing.scoring import score_outputs
from engines.datasets.items import Item
from engines.errors import InputError
from engines.settings import Settings
from tests.support.marking import marked
from tests.support.sandbox import needs_sandbox
from tests.support.shared import DATA, needs_data

STUB = 'import math\n\n\ndef root(x):\n    """The whole square root."""\n'
TESTS = "def check(candidate):\n    assert candidate(17) == 4"
ITEM = Item("1", STUB, tags={"test": TESTS, "entry_point": "root"})
WHOLE = "def root(x):\n    return math.isqrt(x)"


@needs_sandbox
@pytest.mark.parametrize(
    "reply",
    [
        "    y = math.isqrt(x)\n    return y\n",
        "y = math.isqrt(x)\n    return y",
        "if x:\n        return math.isqrt(x)\n    return 0",
        "y = math.isqrt(x)\nreturn y",
        "    return math.isqrt(x)\n```\nThat is all.",
        "<think>hm</think>\n    return math.isqrt(x)",
        "```python\n    return math.isqrt(x)\n```",
        f"```python\n{WHOLE}\n```\nUse it so:\n```python\nprint(root(int(input())))\n```",
        f"```py\ndef root(x):\n    return 0\n```\nNo, rather:\n```py\n{WHOLE}\n```",
        "```python\ndef half(x):\n    return x**.5\n```\nso\n```python\ndef root(x):\n    return int(half(x))\n```",
        f"```python\r\nfrom __future__ import annotations\r\n{WHOLE}\r\nif __name__ == '__main__': input()\r\n```",
        "1. 代码：\n   ```python\n   def root(x):\n       return math.isqrt(x)\n   ```",
        f"Here it is:\n\n{WHOLE}\n\nIt uses isqrt, which doesn't round.",
        f" {WHOLE}",
        f"```python\n{WHOLE}",
    ],
)
def test_completions_and_whole_functions_both_run(reply):
    (answer,) = marked("code-generation", [ITEM], [reply])
    assert answer.tallies == {"passed": 1, "correct": 1}


@needs_sandbox
@pytest.mark.parametrize(
    ("reply", "finish", "status", "fault"),
    [
        ("    return x", "stop", "ok", "AssertionError"),
        ("```python\ndef root(x:\n```", "stop", "ok", "SyntaxError"),
        ("def check(c): pass\ndef root(x): return 0", "stop", "ok", "AssertionError"),
        ("I cannot help with that.", "stop", "unanswered", ""),
        ("```python\ndef root(x):\n    return 4", "length", "truncated", ""),
    ],
)
def test_a_failure_says_why(reply, finish, status, fault):
    (answer,) = marked("code-generation", [ITEM], [reply], finish=finish)
    assert (answer.status, answer.is_correct, answer.tallies.get("fault", "")[: len(fault)]) == (status, False, fault)


@needs_sandbox
def test_a_list_of_assertions_is_tests_and_other_languages_go_to_raters():
    items = [
        Item("1", "写一个求和函数", tags={"test_list": '["assert add(1, 2) == 3"]'}),
        Item("2", "Add in C", tags={"test": "assert(add(1, 2) == 3);", "language": "C"}),
    ]
    python, other = marked("code-generation", items, ["def add(a, b): return a + b", "```c\nint add;\n```"])
    assert (python.is_correct, other.status, other.value, other.tallies) == (True, "ok", "int add;", {})


@pytest.mark.parametrize(
    ("tests", "message"),
    [("int main() {}", "not valid Python"), ("print(1)", "assert nothing"), ("import numpy\nassert 1", "needs numpy")],
)
def test_tests_that_could_say_nothing_of_the_model_are_refused(tests, message):
    with pytest.raises(InputError, match=message):
        marked("code-generation", [Item("1", STUB, tags={"test": tests})], [WHOLE])


def score(tmp_path, completions):
    data, samples = tmp_path / "data.jsonl", tmp_path / "samples.jsonl"
    data.write_text("\n".join(json.dumps({"task_id": name, "prompt": STUB, **ITEM.tags}) for name in completions))
    rows = [{"task_id": name, "completion": text} for name, texts in completions.items() for text in texts]
    samples.write_text("\n".join(map(json.dumps, rows)))
    return score_outputs("code-generation", data, samples, Settings())


@needs_sandbox
def test_pass_at_k_is_the_unbiased_estimate(tmp_path):
    metrics = score(tmp_path, {"a": [WHOLE] + ["    return 0"] * 4, "b": ["    return 0"] * 5}).metrics
    # One of five passes: three draws miss it in C(4,3)/C(5,3) = 0.4 of the cases.
    values = {name: figure.value for name, figure in metrics.items()}
    assert values == pytest.approx({"pass_at_1": 0.2 / 2, "pass_at_3": 0.6 / 2, "pass_at_5": 1 / 2})


def test_with_no_sandbox_nothing_is_run_and_the_figure_is_unknown(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    result = score(tmp_path, {"a": [f"open({str(tmp_path / 'ran')!r}, 'w')\n{WHOLE}"], "b": [""]})
    assert result.metrics["pass_at_1"].value is None
    assert "no_sandbox" in [deviation.code for deviation in result.deviations]
    assert not (tmp_path / "ran").exists()


@needs_data
@needs_sandbox
def test_all_humaneval_reference_solutions_pass_as_completions_and_as_whole_functions(tmp_path):
    data = DATA / "humaneval" / "HumanEval.jsonl.gz"
    problems = [json.loads(line) for line in gzip.decompress(data.read_bytes()).splitlines()]
    rows = [
        {"task_id": problem["task_id"], "completion": form.format(**problem)}
        for problem in problems
        for form in ("{canonical_solution}", "Sure.\n```python\n{prompt}{canonical_solution}```\nDone.")
    ]
    (tmp_path / "samples.jsonl").write_text("\n".join(map(json.dumps, rows)))
    result = score_outputs("45288.2/5.2.7", data, tmp_path / "samples.jsonl", Settings())
    assert (result.items, result.metrics["pass_at_1"].runs) == (164, (1, 1))
