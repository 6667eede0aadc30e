"""Checking that a graph's outputs are what its description says."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from engines.errors import InputError
from engines.i18n import _
from engines.models.described.preprocessing import Array

RANKED_CLASSES = 5


class Mismatch(Exception):
    """The description does not fit the graph, so no item can be answered."""

    def of(self, graph: Path) -> InputError:
        return InputError(_("{path}: the model does not fit its description: {cause}.", path=graph, cause=self))


class ItemFault(Exception):
    """This item cannot be answered, though others may be."""


def shaped(outputs: Sequence[Array], position: int, *sizes: int | None) -> Array:
    """An output without its leading axes of one. None is any size."""
    wanted = " × ".join("?" if size is None else str(size) for size in sizes)
    if position >= len(outputs):
        raise Mismatch(_("output {number}, of {wanted}, is missing", number=position + 1, wanted=wanted))
    tensor = outputs[position]
    while tensor.ndim > len(sizes) and len(tensor) == 1:
        tensor = tensor[0]
    if tensor.ndim != len(sizes) or any(
        size not in (None, found) for size, found in zip(sizes, tensor.shape, strict=True)
    ):
        found = " × ".join(map(str, outputs[position].shape))
        raise Mismatch(
            _("output {number} is {found}, and {wanted} was expected", number=position + 1, found=found, wanted=wanted)
        )
    if tensor.dtype.kind not in "biuf":
        raise Mismatch(_("output {number} holds no numbers", number=position + 1))
    if not np.isfinite(tensor).all():
        raise ItemFault(_("The model's output is not finite."))
    return tensor.astype(np.float32) if tensor.dtype == np.float16 else tensor


def class_numbers(numbers: Array, names: Sequence[str]) -> Array:
    if numbers.size and (numbers.min() < 0 or numbers.max() >= len(names) or (numbers % 1).any()):
        raise Mismatch(_("its class numbers are not whole numbers from 0 to {last}", last=len(names) - 1))
    return numbers.astype(np.int32)


def softmax(scores: Array) -> Array:
    weights = np.exp(scores.astype(np.float64) - scores.max(-1, keepdims=True))
    return np.asarray(weights / weights.sum(-1, keepdims=True))


def ranking(outputs: Sequence[Array], names: Sequence[str]) -> list[dict[str, object]]:
    scores = shaped([outputs[0].ravel()], 0, len(names)).astype(np.float64)
    probabilities = scores if scores.min() >= 0 and abs(scores.sum() - 1) < 1e-3 else softmax(scores)
    best = np.argsort(-scores, kind="stable")[:RANKED_CLASSES]
    return [{"label": names[index], "score": round(float(probabilities[index]), 6)} for index in best]


def sigmoid(scores: Array) -> Array:
    return np.asarray(0.5 + 0.5 * np.tanh(scores.astype(np.float64) / 2))
