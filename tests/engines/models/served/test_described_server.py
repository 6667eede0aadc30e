import json

import msgspec
import numpy as np
import pytest
from PIL import Image

from engines.datasets.items import Media
from engines.models import sources
from engines.models.interface import Message, Request
from engines.settings import Settings
from tests.support.command import hengjian_json
from tests.support.files import write_jsonl
from tests.support.graphs import PLAIN


@pytest.fixture
def remote(tmp_path, media_server):
    def mean_colour(_request, body):
        means = np.reshape(body["inputs"][0]["data"], (3, -1)).mean(1).tolist()
        return {"outputs": [{"name": "y", "datatype": "FP32", "shape": [3], "data": means}]} if any(means) else {}

    ports = {
        "inputs": [{"name": "x", "datatype": "FP32", "shape": [-1, 3, 4, 4]}],
        "outputs": [{"name": "y", "datatype": "FP32", "shape": [3]}],
    }
    media_server.replies |= {"/v2": {"extensions": []}, "/v2/models/m": ports, "/v2/models/m/infer": mean_colour}
    output = {"style": "classes", "classes": ["red", "green", "blue"]}
    description = {"server": f"{media_server.root}/v2/models/m", "input": PLAIN | {"size": 4}, "output": output}
    (tmp_path / "remote.toml").write_bytes(msgspec.toml.encode(description))
    return tmp_path / "remote.toml"


def test_a_description_sends_its_tensors_to_a_server_and_a_bad_reply_costs_one_item(tmp_path, remote):
    requests = []
    for colour in ("black", "blue"):
        Image.new("RGB", (8, 8), colour).save(path := tmp_path / f"{colour}.png")
        requests.append(Request((Message("user", "", (Media("image", path.name, str(path)),)),)))
    source = sources.local_source(remote)
    model = sources.driver_of(source).open_model(source)
    responses = dict(pair for step in model.respond(requests, Settings(retries=0)) for pair in step)
    assert (responses[0].finish, json.loads(responses[1].output)[0]) == ("fault", {"label": "blue", "score": 1})


def test_a_served_classifier_runs_from_the_command_line(tmp_path, remote):
    truths = {"red": "red", "green": "green", "blue": "blue", "navy": "red"}
    for colour in truths:
        Image.new("RGB", (8, 8), colour).save(tmp_path / f"{colour}.png")
    rows = [{"image": f"{colour}.png", "reference": truth} for colour, truth in truths.items()]
    given = ("--data", write_jsonl(tmp_path / "items.jsonl", rows), "--model", remote, "--workspace", tmp_path / "lab")
    result = hengjian_json("run", "--task", "45288.4/6.1.1", *given)
    assert (result["metrics"]["top1"]["runs"], result["counts"]["ok"]) == ([0.75] * 3, 12)
