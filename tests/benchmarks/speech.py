"""Local speech recognition beside transformers' pipeline, on the same weights and clips.

Usage: python -m tests.benchmarks.speech [--model openai/whisper-tiny] [--repeats 2]
Loading is left out on both sides, and the pipeline's better batch size counts. Each side has a process of its own.
"""

import argparse
import time

import soundfile

from app.work.worker import Worker
from engines.datasets.items import Media
from engines.models import sources
from tests.support.hub import hub_model
from tests.support.local_models import asking, responses
from tests.support.shared import DATA


def hengjian(source, files, language):
    model = sources.load(sources.identify(source))
    started = time.perf_counter()
    found = responses(model, [asking("", Media("audio", file.name, str(file)), language=language) for file in files])
    return time.perf_counter() - started, [each.output for each in found]


def transformers(repository, files, language):
    from transformers import logging, pipeline

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    recognise, timed = pipeline("automatic-speech-recognition", repository, dtype="float32"), []
    is_whisper = "whisper" in repository
    options = {"generate_kwargs": {"language": language, "task": "transcribe", "num_beams": 1}} if is_whisper else {}
    for size in (1, 8) if is_whisper else (1,):  # Padding changes a CTC model's transcripts.
        started = time.perf_counter()
        found = recognise([soundfile.read(file, dtype="float32")[0] for file in files], batch_size=size, **options)
        timed.append((time.perf_counter() - started, [each["text"].strip() for each in found]))
    return min(timed)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="openai/whisper-tiny")
    parser.add_argument("--repeats", type=int, default=2)
    options = parser.parse_args()
    data, language = ("aishell-asr", "zh") if "whisper" in options.model else ("librivox-asr", "en")
    files = sorted((DATA / data).glob("*.wav")) * options.repeats
    with Worker() as worker:
        our_seconds, ours = worker.call(hengjian, hub_model(options.model), files, language)
    with Worker() as worker:
        their_seconds, theirs = worker.call(transformers, options.model, files, language)
    same = sum(one == other for one, other in zip(ours, theirs, strict=True))
    print(f"Hengjian {our_seconds:.1f} s, transformers {their_seconds:.1f} s: {their_seconds / our_seconds:.2f} times")
    print(f"Identical transcripts: {same} of {len(files)}")


if __name__ == "__main__":
    main()
