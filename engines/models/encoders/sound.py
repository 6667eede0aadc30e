"""A described model of sound: a classifier, or an encoder of speakers or of any audio."""

import time
from collections.abc import Generator, Iterator, Sequence
from pathlib import Path
from typing import Any, cast

import msgspec
import numpy as np

from engines.datasets.audio import Samples, read_audio
from engines.errors import InputError
from engines.i18n import _
from engines.models.described.description import ClassScores, class_file_of, with_class_names
from engines.models.described.preprocessing import Array
from engines.models.described.tensors import ItemFault, Mismatch, ranking, shaped
from engines.models.encoders.description import (
    MAX_SECONDS,
    Fbank,
    LogMel,
    SoundDescription,
    Waveform,
    read_description,
)
from engines.models.interface import Finished, ModelSource, Request, Response, Traits, faulted
from engines.models.onnx_session import ELEMENT_TYPES, open_session, run_graph, runtime_of
from engines.models.sources import folder_of, onnx_file_of
from engines.models.speech.features import kaldi_fbank, kaldi_sizes, log_mel, standardised
from engines.settings import Settings
from engines.vision.shapes import Identity

Steps = Waveform | Fbank | LogMel


def _longest(steps: Steps) -> int:
    """In samples."""
    if isinstance(steps, Fbank) and steps.frames:
        window, hop = kaldi_sizes(steps.rate)
        return window + (steps.frames - 1) * hop
    return max(1, round((steps.seconds or MAX_SECONDS) * steps.rate))


def windows(samples: Samples, steps: Steps) -> list[Samples]:
    """Evenly spaced and of one length, so that all of a long sound is heard."""
    length = _longest(steps)
    if len(samples) <= length:
        if not steps.seconds:
            return [samples]
        samples = np.tile(samples, length // len(samples)) if steps.fill == "repeat" else samples
        return [np.pad(samples, (0, length - len(samples)))]
    starts = np.linspace(0, len(samples) - length, -(-len(samples) // length)).round().astype(int)
    return [samples[start : start + length] for start in starts]


def to_numbers(samples: Samples, steps: Steps) -> Samples:
    """Time comes first, unless the description puts the bands first."""
    numbers = samples * np.float32(steps.full_scale)
    if isinstance(steps, Fbank):
        numbers = kaldi_fbank(numbers, steps.rate, steps.bands, steps.taper)
    elif isinstance(steps, LogMel):
        numbers = log_mel(numbers, steps.rate, steps.bands, steps.window, steps.hop, steps.low, steps.high)
    if steps.normalise != "none":
        numbers = numbers - numbers.mean(axis=0) if steps.normalise == "mean" else standardised(numbers)
    if isinstance(steps, Fbank) and steps.frames:
        numbers = np.pad(numbers, ((0, steps.frames - len(numbers)), (0, 0)))
    return np.asarray(((numbers.T if steps.bands_first else numbers) - steps.mean) / steps.std, np.float32)


def _as_stated(graph: Path) -> Any:
    return read_description(graph, SoundDescription)


def class_files(graph: Path) -> list[Path]:
    file = class_file_of(_as_stated(graph), folder_of(str(graph)))
    return [file] if file and file.is_file() else []


def _description_of(graph: Path) -> SoundDescription:
    return cast(SoundDescription, with_class_names(_as_stated(graph), folder_of(str(graph))))


class SoundModel:
    def __init__(self, graph: Path, provider: str = "") -> None:
        self._path, self._description = graph, _description_of(graph)
        self._session = open_session(graph, provider)
        self._ports = {port.name: port for port in self._session.get_inputs()}
        if len(self._ports.keys() - {"attention_mask"}) != 1:
            raise InputError(_("{path}: a model of sound must have one input, beside any attention_mask.", path=graph))
        steps = self._description.input
        note = f"mono, {steps.rate} Hz, the mean over windows of up to {_longest(steps) / steps.rate:g} s"
        self.runtime = runtime_of(self._session) | {"audio": note}

    def respond(self, requests: Sequence[Request], settings: Settings) -> Iterator[Finished]:
        for position, request in enumerate(requests):
            try:
                response = yield from self._answer(self._sounds_of(request))
            except ItemFault as error:
                response = faulted(str(error))
            except Mismatch as error:
                raise error.of(self._path) from None
            yield [(position, response)]

    def _sounds_of(self, request: Request) -> list[Samples]:
        files = request.messages[-1].media
        if not files or (len(files) > 1 and isinstance(self._description.output, ClassScores)):
            message = _(
                "{path}: the model takes {wanted} files at a time, and an item has {count}.",
                path=self._path,
                wanted=1,
                count=len(files),
            )
            raise InputError(message)
        try:
            return [read_audio(file, self._description.input.rate) for file in files]
        except InputError as error:
            raise ItemFault(error) from None

    def _answer(self, sounds: list[Samples]) -> Generator[Finished, None, Response]:
        style, means, seconds = self._description.output, [], 0.0
        for sound in sounds:
            outputs = []
            for window in windows(sound, self._description.input):
                started = time.perf_counter()
                outputs.append(self._run(window))
                seconds += time.perf_counter() - started
                yield []
            means.append(np.mean(outputs, axis=0))
        vectors = tuple(tuple(mean.tolist()) for mean in means)
        answer: Any = ranking(means, style.names) if isinstance(style, ClassScores) else Identity(embeddings=vectors)
        return Response(msgspec.json.encode(answer).decode(), seconds=seconds, alone=True)

    def _run(self, window: Samples) -> Array:
        numbers, feeds = to_numbers(window, self._description.input), {}
        for name, port in self._ports.items():
            feed = np.ones(len(numbers)) if name == "attention_mask" else numbers
            leading = (1,) * (len(port.shape) - feed.ndim)
            feeds[name] = np.ascontiguousarray(feed.reshape(leading + feed.shape), ELEMENT_TYPES.get(port.type))
        try:
            outputs = run_graph(self._session, self._path, self._description.output.tensors, feeds)
        except InputError as error:
            if len(window) < self._description.input.rate:  # Too short for its first layers, unlike the next clip.
                raise ItemFault(error) from None
            raise
        return shaped(outputs, 0, None)


def traits(source: ModelSource) -> Traits:
    output = _description_of(onnx_file_of(source.location)).output
    return Traits(inputs=("audio", "video"), answers=output.answers, classes=output.names)


def open_model(source: ModelSource) -> SoundModel:
    return SoundModel(onnx_file_of(source.location), source.options.get("provider", ""))
