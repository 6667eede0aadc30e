"""Local generation beside transformers' batched generation, on the same weights, prompts and token limit.

Usage: python -m tests.benchmarks.generation [--items 32] [--tokens 64] [--shots 0]
Loading is left out on both sides. Each side runs in a process of its own, so that their thread pools do not compete.
"""

import argparse
import time

from app.work.worker import Worker
from engines.datasets.loading import load_dataset
from engines.datasets.sampling import draw
from engines.evaluation.asking import ask, opening_messages
from engines.evaluation.method import asking_method
from engines.models import sources
from engines.settings import Settings
from engines.standards.catalogue import find_task
from tests.support.hub import SMOLLM2, hub_model
from tests.support.shared import DATA


def hengjian(source, items, method):
    model = sources.load(sources.identify(source))
    started = time.perf_counter()
    replies = dict(pair for step in ask(model, items, method, method.settings, 0) for pair in step)
    return time.perf_counter() - started, [replies[position].output for position in range(len(items))]


def transformers(items, method):
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer, logging

    logging.disable_progress_bar()
    tokenizer = AutoTokenizer.from_pretrained(SMOLLM2, padding_side="left")
    model = AutoModelForCausalLM.from_pretrained(SMOLLM2, dtype=torch.float32)
    chats = [[{"role": turn.role, "content": turn.text} for turn in opening_messages(item, method)] for item in items]
    started = time.perf_counter()
    replies = []
    for start in range(0, len(chats), 32):
        batch = tokenizer.apply_chat_template(
            chats[start : start + 32], add_generation_prompt=True, padding=True, return_tensors="pt", return_dict=True
        )
        tokens = model.generate(**batch, do_sample=False, max_new_tokens=method.settings.max_new_tokens)
        replies += tokenizer.batch_decode(tokens[:, batch["input_ids"].shape[1] :], skip_special_tokens=True)
    return time.perf_counter() - started, replies


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("items", 32), ("tokens", 64), ("shots", 0), ("seed", 0)):
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    source, task = hub_model(SMOLLM2), find_task("maths")
    settings = Settings(max_new_tokens=options.tokens, shots=options.shots)
    dataset = load_dataset(DATA / "gsm8k", task, settings)
    items = draw(dataset.items, options.items, options.seed)
    method, _deviations = asking_method(task, dataset, items, settings, sources.driver_of(source).traits(source), 0)
    with Worker() as worker:
        our_seconds, ours = worker.call(hengjian, source, items, method)
    with Worker() as worker:
        their_seconds, theirs = worker.call(transformers, items, method)
    same = sum(one == other for one, other in zip(ours, theirs, strict=True))
    print(f"Hengjian {our_seconds:.1f} s, transformers {their_seconds:.1f} s: {their_seconds / our_seconds:.2f} times")
    print(f"Identical replies: {same} of {len(items)}")


if __name__ == "__main__":
    main()
