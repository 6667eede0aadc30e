import json

import numpy as np
import pytest
from msgspec.structs import replace
from onnx.reference import ReferenceEvaluator
from PIL import Image

from app.validation import checking
from app.validation.records import Validation
from app.validation.vectors import all_vectors, check_vector, covered_metrics
from engines.errors import InputError
from engines.metrics.metric import all_metrics
from models_local import REFERENCE_MODELS
from tests.support.command import hengjian_json


def test_every_metric_has_a_known_answer():
    assert sorted(set(all_metrics()) - covered_metrics()) == [], "Add a vector in resources/selfcheck."


def test_selfcheck_passes_and_its_record_serves_later_reports(workspace, worker):
    result = hengjian_json("selfcheck", "--workspace", workspace.folder)
    assert [finding["check"] for finding in result["findings"] if finding["passed"]] == [
        *["vector"] * len(all_vectors()),
        "reference model",
        "record",
    ]
    assert checking.validation_for_this_build(workspace, worker).value.build == result["build"]
    assert len(workspace.all(Validation)) == 1


def test_a_wrong_value_or_interval_is_named():
    vector = all_vectors()["accuracy"]
    for change in ({"expected": {"accuracy": 0.6001}}, {"intervals": {"accuracy": (0.23, 0.88)}}):
        finding = check_vector("accuracy", replace(vector, **change))
        assert finding.passed is False
        assert "should be" in finding.message


def test_a_build_that_fails_issues_nothing(workspace, worker, tmp_path, monkeypatch):
    known = json.loads(checking.KNOWN_CLASSES.read_text())
    (tmp_path / "known.json").write_text(json.dumps(known | {"0003.png": "ring"}))
    monkeypatch.setattr(checking, "KNOWN_CLASSES", tmp_path / "known.json")
    with pytest.raises(InputError, match="did not give the known answers"):
        checking.validation_for_this_build(workspace, worker)


def test_the_known_classes_are_those_of_onnxs_own_evaluator():
    folder = REFERENCE_MODELS[checking.REFERENCE_MODEL]
    evaluator, names = ReferenceEvaluator(str(folder / "model.onnx")), json.loads((folder / "config.json").read_text())
    classes = {}
    for path in checking.PICTURES.rglob("*.png"):
        with Image.open(path) as picture:
            pixels = (np.asarray(picture, np.float32) / 255 - 0.5) / 0.5
        (scores,) = evaluator.run(None, {evaluator.input_names[0]: pixels.transpose(2, 0, 1)[None]})
        classes[path.name] = names["id2label"][str(scores.argmax())]
    assert classes == json.loads(checking.KNOWN_CLASSES.read_text())
