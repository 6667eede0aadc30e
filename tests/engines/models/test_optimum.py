from pathlib import Path

import numpy as np
import pytest

from engines.errors import InputError
from engines.models.sources import local_source
from tests.support.hub import SMOLLM2, hub_model
from tests.support.local_models import asking, open_local, responses, write_graph, write_json, write_tokenizer

WORDS = 53
PROMPTS = [[3, 4, 5], [9], [3, 4, 5, 6, 7, 8, 9], [3, 4], [20, 1, 1, 30]]

# The next token is the sum of token × (position + 1) over all that the mask shows, modulo 53. So a wrong mask,
# position or cache changes it.
DECODER = """
decoder (int64[b, n] input_ids, int64[b, t] attention_mask, int64[b, n] position_ids,
         float[b, 1, p, 1] "past_key_values.0.key", float[b, 1, p, 1] "past_key_values.0.value")
    => (float[b, 1, 53] logits, float[b, 1, t, 1] "present.0.key", float[b, 1, t, 1] "present.0.value") {
    places = Add (position_ids, one)
    token = Cast <to = 1> (input_ids)
    place = Cast <to = 1> (places)
    seen = Cast <to = 1> (attention_mask)
    key = Unsqueeze (token, spare)
    value = Unsqueeze (place, spare)
    mask = Unsqueeze (seen, spare)
    "present.0.key" = Concat <axis = 2> ("past_key_values.0.key", key)
    "present.0.value" = Concat <axis = 2> ("past_key_values.0.value", value)
    products = Mul ("present.0.key", "present.0.value")
    shown = Mul (products, mask)
    total = ReduceSum <keepdims = 0> (shown, last)
    whole = Cast <to = 7> (total)
    next = Mod (whole, words)
    logits = Gather (table, next)
}"""


def write_decoder(folder, name, **config):
    write_graph(folder / name, DECODER, one=1, spare=[1, 3], last=[2, 3], words=WORDS, table=np.eye(WORDS))
    shape = {"n_head": 1, "n_embd": 1, "n_layer": 1, "n_positions": 20, "eos_token_id": 49}
    stated = {"architectures": ["GPT2LMHeadModel"], **shape, **config}
    write_json(folder, config=stated, generation_config={"eos_token_id": [0, 30]}, tokenizer_config={})
    write_tokenizer(folder, [str(number) for number in range(WORDS)])


def continuation(prompt, limit):
    tokens = list(prompt)
    while len(tokens) < len(prompt) + limit:
        if (token := sum(token * place for place, token in enumerate(tokens, 1)) % WORDS) in (0, 30):
            break
        tokens.append(token)
    return " ".join(map(str, tokens[len(prompt) :]))


@pytest.mark.parametrize("concurrency", [None, 1, 2])
@pytest.mark.parametrize(
    ("name", "config"), [("model.onnx", {}), ("onnx/decoder_model_merged.onnx", {"sliding_window": 4})]
)
def test_rows_of_unequal_length_continue_as_each_would_alone(tmp_path, name, config, concurrency):
    write_decoder(tmp_path, name, **config)
    requests = [asking(" ".join(map(str, prompt))) for prompt in PROMPTS]
    found = responses(open_local(tmp_path), requests, max_new_tokens=9, concurrency=concurrency)
    assert [each.output for each in found] == [continuation(prompt, 9) for prompt in PROMPTS]
    assert {each.finish for each in found} == {"stop", "length"}


def test_a_configuration_that_lacks_a_size_or_contradicts_the_graph_is_named(tmp_path):
    write_decoder(tmp_path, "model.onnx", n_layer=None)
    with pytest.raises(InputError, match=r"config\.json.*num_hidden_layers is missing"):
        open_local(tmp_path)
    write_decoder(tmp_path, "model.onnx", n_layer=2)
    with pytest.raises(InputError, match="decoder is not supported"):
        open_local(tmp_path)


@pytest.mark.extended
def test_fused_attention_in_this_layout_gives_the_builders_replies(tmp_path):
    built = Path(hub_model(SMOLLM2).location)
    for file in built.iterdir():
        if file.name != "genai_config.json":
            (tmp_path / file.name).write_bytes(file.read_bytes())
    shape = {"num_attention_heads": 9, "num_key_value_heads": 3, "hidden_size": 576, "num_hidden_layers": 30}
    config = {"architectures": ["LlamaForCausalLM"], "max_position_embeddings": 8192, "eos_token_id": 2, **shape}
    write_json(tmp_path, config=config)
    assert local_source(tmp_path).kind == "optimum_language"
    requests = [asking("Hi"), asking("Name the capital of France in one word.")]
    ours, theirs = (responses(open_local(each), requests, max_new_tokens=8) for each in (tmp_path, built))
    assert [each.output for each in ours] == [each.output for each in theirs]
