"""A local ONNX image classifier, asked one image at a time."""

import time
from collections.abc import Iterator, Sequence

import msgspec
import numpy as np
from numpy.typing import NDArray

from engines.answers.classes import distinct_names
from engines.datasets.loading import read_classes
from engines.datasets.media import open_image
from engines.errors import InputError
from engines.i18n import _
from engines.models.interface import Finished, ModelSource, Request, Response, Traits, faulted
from engines.models.onnx_session import ELEMENT_TYPES, open_session, runtime_of
from engines.models.preprocessing import read_preprocessing, to_pixels
from engines.models.sources import folder_of, onnx_file_of
from engines.settings import Settings

RANKED_CLASSES = 5


def _probabilities(scores: NDArray[np.float64]) -> NDArray[np.float64]:
    if scores.min() >= 0 and abs(scores.sum() - 1) < 1e-3:
        return scores
    weights = np.exp(scores - scores.max())
    return np.asarray(weights / weights.sum())


class Classifier:
    def __init__(self, source: ModelSource) -> None:
        self._path = onnx_file_of(source.location)
        self._classes = traits(source).classes
        self._preprocessing = read_preprocessing(folder_of(source.location))
        self._session = open_session(self._path)
        self._input = self._session.get_inputs()[0]
        self.runtime = runtime_of(self._session)

    def respond(self, requests: Sequence[Request], settings: Settings) -> Iterator[Finished]:
        for position, request in enumerate(requests):
            file = request.messages[-1].media[0]
            try:
                image = open_image(file.path, file.name)
            except InputError as error:
                yield [(position, faulted(str(error)))]
                continue
            # GB/T 45288.4 7.1 a: pre- and post-processing belong to the item under test, so they are timed.
            started = time.perf_counter()
            output = self._classify(to_pixels(image, self._preprocessing))
            seconds = time.perf_counter() - started
            response = (
                Response(output, seconds=seconds, alone=True) if output else faulted("The scores are not finite.")
            )
            yield [(position, response)]

    def _classify(self, pixels: NDArray[np.float32]) -> str | None:
        if self._input.shape[-1:] == [3]:
            pixels = pixels.transpose(1, 2, 0)
        try:
            feed = np.ascontiguousarray(pixels[None], ELEMENT_TYPES.get(self._input.type))
            scores = np.ravel(self._session.run(None, {self._input.name: feed})[0]).astype(np.float64)
        except Exception as error:  # ONNX Runtime's errors share no narrower class.
            cause = " ".join(str(error).split())[:400]
            message = _("{path}: the model refuses its input ({cause}).", path=self._path, cause=cause)
            raise InputError(message) from None
        if len(scores) != len(self._classes):
            message = _(
                "{path}: the model gives {count} scores, but config.json names {classes} classes.",
                path=self._path,
                count=len(scores),
                classes=len(self._classes),
            )
            raise InputError(message)
        if not np.isfinite(scores).all():
            return None
        probabilities = _probabilities(scores)
        best = np.argsort(-scores, kind="stable")[:RANKED_CLASSES]
        ranking = [{"label": self._classes[index], "score": round(float(probabilities[index]), 6)} for index in best]
        return msgspec.json.encode(ranking).decode()


def traits(source: ModelSource) -> Traits:
    folder = folder_of(source.location)
    onnx_file_of(source.location)
    read_preprocessing(folder)
    return Traits(inputs=("image",), answers=("label",), classes=distinct_names(read_classes(folder / "config.json")))


def open_model(source: ModelSource) -> Classifier:
    return Classifier(source)
