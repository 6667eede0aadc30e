import json
from pathlib import Path

import numpy as np
import pytest

from engines.errors import InputError
from tests.support.hub import hub_model
from tests.support.local_models import asking, open_local, responses, write_graph, write_json, write_tokenizer

ENCODER = """encoder (int64[b, n] input_ids, int64[b, n] attention_mask) => (float[b, n, 2] last_hidden_state) {
    last_hidden_state = Gather (table, input_ids)
}"""


def write_encoder(folder, pooling, **config):
    write_graph(folder / "onnx/model.onnx", ENCODER, table=[[99.0, 99.0], [6.0, 0.0], [0.0, 8.0], [np.nan, 0.0]])
    write_json(
        folder, config={"model_type": "bert", "architectures": ["BertModel"], "max_position_embeddings": 4, **config}
    )
    write_json(folder / "1_Pooling", **{"config": pooling} if pooling else {})
    write_tokenizer(folder, ["pad", "a", "b", "broken"])
    return folder


def vectors(model, texts, **settings):
    found = responses(model, [asking(text) for text in texts], **settings)
    return np.array([json.loads(each.output)["embeddings"][0] for each in found])


@pytest.mark.parametrize(
    ("pooling", "original", "expected"),
    [
        ({"pooling_mode_mean_tokens": True, "pooling_mode_cls_token": False}, "", [0.6, 0.8]),
        ({"pooling_mode_cls_token": True}, "sentence-transformers/all-x", [1, 0]),
        ({"pooling_mode": "lasttoken"}, "", [0, 1]),
        ({"pooling_mode": "max"}, "", [0.6, 0.8]),
        (None, "BAAI/bge-small-zh-v1.5", [1, 0]),
    ],
)
def test_pooling_is_the_publishers_and_ignores_padding(tmp_path, pooling, original, expected):
    model = open_local(write_encoder(tmp_path, pooling, _name_or_path=original))
    assert vectors(model, ["a b", "b b b b", "a"]) == pytest.approx(np.array([expected, [0, 1], [1, 0]]))


def test_pooling_is_never_guessed(tmp_path):
    with pytest.raises(InputError, match="does not say how its tokens are pooled"):
        open_local(write_encoder(tmp_path, None))
    write_json(write_encoder(tmp_path, {"pooling_mode": "mean"}), modules=[{"type": "models.Dense"}])
    with pytest.raises(InputError, match="layers after pooling"):
        open_local(tmp_path)


def test_one_bad_text_costs_only_itself_and_a_long_one_is_not_cut(tmp_path):
    model = open_local(write_encoder(tmp_path, {"pooling_mode": "mean"}))
    found = responses(model, [asking(text) for text in ("a b a b a", "broken", "", "a")])
    assert [each.finish for each in found] == ["too_long", "fault", "fault", "stop"]


@pytest.mark.extended
@pytest.mark.parametrize("repository", ["Xenova/all-MiniLM-L6-v2", "sentence-transformers/all-MiniLM-L6-v2"])
def test_minilm_gives_transformers_vectors(repository):
    from transformers import pipeline

    texts = ["A cat sits on the mat.", "Hi", "今天天气很好", "The committee met again. " * 40]
    reference = pipeline("feature-extraction", "sentence-transformers/all-MiniLM-L6-v2")
    means = np.array([np.mean(reference(text)[0], axis=0) for text in texts])
    model = open_local(Path(hub_model(repository).location))
    for concurrency in (None, 1):
        found = vectors(model, texts, concurrency=concurrency)
        assert found == pytest.approx(means / np.linalg.norm(means, axis=1, keepdims=True), abs=1e-5)
