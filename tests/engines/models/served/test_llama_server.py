"""The chat client against llama.cpp's own server, with a GGUF file written from SmolLM2's weights."""

import json
import shutil
import socket
import subprocess
import time
import urllib.request
from contextlib import suppress

import pytest

from engines.models.acquiring import fetch
from tests.support.command import hengjian_json
from tests.support.files import read_jsonl, write_jsonl
from tests.support.hub import SMOLLM2, hub_model

pytestmark = [
    pytest.mark.extended,
    pytest.mark.skipif(not shutil.which("llama-server"), reason="llama.cpp's llama-server is not on PATH"),
]


def write_gguf(folder, path):
    import gguf
    from safetensors.torch import load_file

    config, tokenizer = (json.loads((folder / name).read_text("utf-8")) for name in ("config.json", "tokenizer.json"))
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    tokens = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
    controls = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in controls else gguf.TokenType.NORMAL for token in tokens])
    writer.add_add_bos_token(False)
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, tensor in load_file(folder / "model.safetensors").items():
        weights = tensor.float().numpy()
        if count := heads.get(name.split(".")[-2]):  # llama.cpp interleaves the two halves of each rotary head.
            weights = weights.reshape(count, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
        writer.add_tensor(names.get_name(name, try_suffixes=(".weight",)), weights)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


@pytest.fixture
def llama_url(tmp_path):
    write_gguf(fetch(SMOLLM2), tmp_path / "model.gguf")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = ["--host", "127.0.0.1", "--port", str(port), "-c", "1024", "-np", "2", "--api-key", "llama-secret"]
    with subprocess.Popen(
        ["llama-server", "-m", tmp_path / "model.gguf", *options], stderr=subprocess.DEVNULL
    ) as server:
        for _attempt in range(240):
            with suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{port}/health"):
                break
            time.sleep(0.25)
        yield f"http://127.0.0.1:{port}/v1"
        server.kill()


def test_the_server_and_the_local_model_give_the_same_replies(llama_url, tmp_path, monkeypatch):
    questions = ["Name the capital of France in one word.", "Explain how rain forms.", "word " * 9000]
    data = write_jsonl(tmp_path / "data.jsonl", [{"input": question, "reference": "Paris"} for question in questions])
    command = ("run", "--task", "question-answering", "--data", data, "--workspace", tmp_path / "w", "--runs", 1)
    command += ("--set", "max_new_tokens=12", "--set", "template={input}", "--set", "concurrency=1")
    assert "refuses the key" in hengjian_json(*command, "--model", llama_url, status=2)["error"]
    monkeypatch.setenv("HENGJIAN_API_KEY", "llama-secret")
    served = hengjian_json(*command, "--model", llama_url, "--answers", tmp_path / "served.jsonl")
    hengjian_json(*command, "--model", hub_model(SMOLLM2).location, "--answers", tmp_path / "local.jsonl")
    assert read_jsonl(tmp_path / "served.jsonl") == read_jsonl(tmp_path / "local.jsonl")
    assert served["counts"] == {"ok": 1, "unanswered": 1, "truncated": 1, "failed": 0}
    assert 0 < served["latency"]["first_token_p50"] < served["latency"]["p50"]
