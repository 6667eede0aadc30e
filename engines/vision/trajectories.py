"""An estimated trajectory laid over the true one (GB/T 45288.4 C.1.13)."""

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from engines.metrics.metric import Array
from engines.vision.shapes import Trajectory

MAX_SECONDS_APART = 0.01
MIN_POSES = 3  # Fewer do not fix an alignment.


class Aligned(Struct, frozen=True):
    true: Array  # the paired positions
    found: Array
    span: float  # the share of the true trajectory's time that lies between the first pair and the last


def _nearest(wanted: Array, times: Array) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    order = np.argsort(times, kind="stable")
    after = np.minimum(np.searchsorted(times[order], wanted, side="right"), len(times) - 1)
    before, after = order[np.maximum(after - 1, 0)], order[after]
    nearest = np.where(abs(times[before] - wanted) <= abs(times[after] - wanted), before, after)
    kept = np.flatnonzero(abs(times[nearest] - wanted) <= MAX_SECONDS_APART)
    return kept, nearest[kept]


def _pairs(found: Trajectory, true: Trajectory) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Each pose of the shorter takes the nearest in time of the longer. Without times, their lengths must agree."""
    if not (found.times and true.times):
        places = np.arange(len(true.positions) if len(found.positions) == len(true.positions) else 0)
        return places, places
    if len(found.times) <= len(true.times):
        return _nearest(np.array(found.times), np.array(true.times))
    return _nearest(np.array(true.times), np.array(found.times))[::-1]


def _fitted(found: Array, true: Array, *, scaled: bool) -> Array:
    """Umeyama's least-squares fit, without reflection."""
    centred, centre = found - found.mean(axis=0), true.mean(axis=0)
    left, spreads, right = np.linalg.svd((true - centre).T @ centred)
    signs = np.array([1, 1, np.sign(np.linalg.det(left) * np.linalg.det(right))])
    scale = spreads @ signs / max((centred**2).sum(), np.finfo(float).tiny) if scaled else 1
    fitted: Array = scale * centred @ (left * signs @ right).T + centre
    return fitted


def align(found: Trajectory, true: Trajectory, alignment: str) -> Aligned | None:
    ours, theirs = _pairs(found, true)
    if len(ours) < MIN_POSES:
        return None
    positions, true_positions = np.array(found.positions)[ours], np.array(true.positions)[theirs]
    if alignment != "none":
        positions = _fitted(positions, true_positions, scaled=alignment == "sim3")
    times = np.array(true.times or range(len(true.positions)))
    return Aligned(true_positions, positions, float(np.ptp(times[theirs]) / (np.ptp(times) or 1)))
