"""Small vision tests, made in a workspace from references and outputs that a test spells out."""

import json

from PIL import Image

from app.testing.outcomes import standing_of
from app.testing.preparing import Order, prepare_test
from app.testing.running import run_test
from engines.models.sources import imported_source
from engines.settings import parse_settings


class InProcess:
    """A worker without the second of starting one."""

    def call(self, function, *arguments):
        return function(*arguments)

    def stream(self, function, *arguments, patience=None):
        return ([value] for value in function(*arguments))


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), "utf-8")
    return path


def box(label, *place, **fields):
    return {"label": label, "box": place, **fields}


def scene(*objects, **fields):
    return {"objects": objects, "size": [200, 100], **fields}


def finished(workspace, task, rows, model, runs=1, **settings):
    """`model` is a source, or each row's output. A row's `grey` becomes an image of that shade."""
    folder, worker = workspace.folder.parent, InProcess()
    for number, row in enumerate(rows):
        row["id"] = f"item{number}"
        if "grey" in row:
            Image.new("L", row.pop("pixels", (200, 100)), row.pop("grey")).save(folder / f"{number}.png")
            row["image"] = f"{number}.png"
    if isinstance(model, list):
        outputs = [{"id": row["id"], "output": output} for row, output in zip(rows, model, strict=True)]
        model = imported_source(write_rows(folder / "outputs.jsonl", outputs))
    data = write_rows(folder / "items.jsonl", rows)
    test = prepare_test(
        workspace, worker, Order(task=task, data=data, model=model, runs=runs, settings=parse_settings(settings))
    )
    run_test(workspace, worker, test)
    return standing_of(workspace, test)


def detection(workspace):
    """The large cat is found, the small one missed, and the dog taken for a cat."""
    rows = [
        {
            "grey": 20,
            "视角": "正面",
            "遮挡": "无",
            "reference": scene(box("cat", 10, 10, 60, 60), box("cat", 150, 70, 20, 20)),
        },
        {"grey": 230, "视角": "侧面", "遮挡": "无", "reference": scene(box("dog", 50, 20, 50, 50))},
        {
            "grey": 120,
            "视角": "未知",
            "遮挡": "None",
            "reference": scene(box("dog", 50, 20, 50, 50), box("cat", 120, 20, 50, 50)),
        },
    ]
    outputs = [
        scene(box("cat", 10, 10, 60, 60, score=0.9)),
        scene(box("cat", 50, 20, 50, 50, score=0.8)),
        scene(box("dog", 50, 20, 50, 50, score=0.7), box("cat", 120, 20, 50, 50, score=0.6)),
    ]
    return finished(workspace, "45288.4/6.1.4", rows, outputs)
