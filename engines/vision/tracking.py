"""One video's tracks against the true ones: CLEAR MOT (GB/T 45288.4 C.1.11), IDF1 and HOTA, as TrackEval has them."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from engines.metrics.metric import Array
from engines.vision.geometry import box_overlaps
from engines.vision.shapes import Region

Integers = NDArray[np.int64]
ALPHAS = np.arange(0.05, 0.99, 0.05)
_SLACK = np.finfo(float).eps


class Links(Struct):
    """The pairs of a true and a found box that overlap, frame by frame. Boxes are places in their lists."""

    true: Integers
    found: Integers
    overlaps: Array
    steps: Integers  # counts the frames that have boxes on both sides

    def where(self, chosen: Any) -> "Links":
        return Links(self.true[chosen], self.found[chosen], self.overlaps[chosen], self.steps[chosen])


class Tracked(Struct):
    counted: NDArray[np.bool_]  # of the true boxes
    kept: NDArray[np.bool_]  # of the found boxes: those that are not on a distractor
    true_tracks: Integers  # numbered from 0
    found_tracks: Integers
    links: Links
    matches: Links
    is_switch: NDArray[np.bool_]  # for each match


def _frames(regions: Sequence[Region]) -> Integers:
    return np.array([region.frame for region in regions], np.int64)


def _tracks(regions: Sequence[Region]) -> Integers:
    return np.unique(np.array([region.track for region in regions], np.int64), return_inverse=True)[1]


def _split(numbers: Integers) -> dict[int, Integers]:
    order = np.argsort(numbers, kind="stable")
    values, starts = np.unique(numbers[order], return_index=True)
    return dict(zip(values.tolist(), np.split(order, starts[1:]), strict=False))


def _links(found: Sequence[Region], true: Sequence[Region]) -> Links:
    """Its steps are still the frames' numbers."""
    true_boxes, found_boxes = (np.array([each.box for each in side], np.float64) for side in (true, found))
    in_frame = _split(_frames(found))
    parts = [(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0))]
    for frame, rows in _split(_frames(true)).items():
        if (columns := in_frame.get(frame)) is not None:
            table = box_overlaps(true_boxes[rows], found_boxes[columns], [False] * len(columns))
            row, column = np.nonzero(table > 0)
            parts.append((rows[row], columns[column], table[row, column]))
    rows, columns, overlaps = map(np.concatenate, zip(*parts, strict=True))
    links = Links(rows, columns, overlaps, _frames(true)[rows])
    if any(each.label for each in true) and any(each.label for each in found):
        true_labels, found_labels = (np.array([each.label for each in side]) for side in (true, found))
        return links.where(true_labels[rows] == found_labels[columns])
    return links


def _assign(rows: Integers, columns: Integers, gains: Array, shape: Sequence[int]) -> NDArray[np.bool_]:
    """Which of these cells of a table are in the one-to-one choice that gains most."""
    from scipy.optimize import linear_sum_assignment

    table, partners = np.zeros(shape), np.full(shape[0], -1)
    table[rows, columns] = gains
    chosen_rows, chosen_columns = linear_sum_assignment(table, maximize=True)
    partners[chosen_rows] = chosen_columns
    chosen: NDArray[np.bool_] = partners[rows] == columns
    return chosen


def _best_by_frame(links: Links, gains: Array, before: Integers | None = None) -> NDArray[np.bool_]:
    """A link whose boxes have no other needs no choosing. One is preferred if the link `before` it was chosen."""
    is_alone = (np.bincount(links.true)[links.true] == 1) & (np.bincount(links.found)[links.found] == 1)
    chosen, contested = np.append(is_alone, False), np.flatnonzero(~is_alone)  # The last answers for "none before".
    if len(contested):
        steps = links.steps[contested]
        _steps, starts, of_link = np.unique(steps, return_index=True, return_inverse=True)
        ranks = (
            np.unique(steps * (side.max() + 1) + side[contested], return_inverse=True)[1]
            for side in (links.true, links.found)
        )
        rows, columns = (rank - np.minimum.reduceat(rank, starts)[of_link] for rank in ranks)
        shapes = zip(*((np.maximum.reduceat(side, starts) + 1).tolist() for side in (rows, columns)), strict=True)
        for (start, end), shape in zip(pairwise([*starts.tolist(), len(steps)]), shapes, strict=True):
            own = contested[start:end]
            worth = gains[own] if before is None else gains[own] + 1000 * chosen[before[own]]
            chosen[own] = _assign(rows[start:end], columns[start:end], worth, shape)
    return chosen[:-1]


def _continuing(links: Links, true_tracks: Integers, found_tracks: Integers) -> NDArray[np.bool_]:
    """CLEAR's choice, in which a pair of tracks that was matched a step before stays matched if it can."""
    pairs = true_tracks[links.true] * len(found_tracks) + found_tracks[links.found]
    order = np.argsort(pairs, kind="stable")
    follows = (np.diff(pairs[order]) == 0) & (np.diff(links.steps[order]) == 1)
    before = np.full(len(pairs), -1)
    before[order[1:][follows]] = order[:-1][follows]
    return _best_by_frame(links, links.overlaps, before)


def track(found: Sequence[Region], true: Sequence[Region], threshold: float) -> Tracked:
    links = _links(found, true)
    is_distractor = np.array([each.difficult for each in true], np.bool_)
    counted, kept = ~is_distractor & ~np.array([each.crowd for each in true], np.bool_), np.ones(len(found), np.bool_)
    if is_distractor.any():
        close = links.where(links.overlaps >= 0.5 - _SLACK)
        kept[close.found[_best_by_frame(close, close.overlaps) & is_distractor[close.true]]] = False
    links = links.where(counted[links.true] & kept[links.found])
    links.steps = np.searchsorted(np.intersect1d(_frames(true)[counted], _frames(found)[kept]), links.steps)
    true_tracks, found_tracks = _tracks(true), _tracks(found)
    close = links.where(links.overlaps >= threshold - _SLACK)
    matches = close.where(_continuing(close, true_tracks, found_tracks))
    matches = matches.where(np.argsort(true_tracks[matches.true], kind="stable"))
    is_same_truth = np.diff(true_tracks[matches.true], prepend=-1) == 0
    is_switch = is_same_truth & (np.diff(found_tracks[matches.found], prepend=-1) != 0)
    return Tracked(counted, kept, true_tracks, found_tracks, links, matches, is_switch)


def _track_pairs(tracked: Tracked, links: Links) -> tuple[Integers, Integers, Integers]:
    """The distinct pairs of a true and a found track, and each link's pair."""
    width = len(tracked.found_tracks) + 1
    codes = tracked.true_tracks[links.true] * width + tracked.found_tracks[links.found]
    pairs, of_link = np.unique(codes, return_inverse=True)
    return pairs // width, pairs % width, of_link


def _identity_hits(tracked: Tracked, threshold: float) -> int:
    true, found, of_link = _track_pairs(tracked, tracked.links.where(tracked.links.overlaps >= threshold))
    shared = np.bincount(of_link).astype(np.float64)
    (true, rows), (found, columns) = (np.unique(side, return_inverse=True) for side in (true, found))
    return int(shared[_assign(rows, columns, shared, (len(true), len(found)))].sum())


def _hota(tracked: Tracked) -> tuple[list[int], list[float]]:
    """For each threshold: the matches, and the sum of their association scores."""
    links = tracked.links
    true, found, of_link = _track_pairs(tracked, links)
    lengths = (
        np.bincount(tracked.true_tracks[tracked.counted])[true] + np.bincount(tracked.found_tracks[tracked.kept])[found]
    )
    rivals = sum(np.bincount(side, links.overlaps)[side] for side in (links.true, links.found)) - links.overlaps
    potential = np.bincount(of_link, links.overlaps / rivals)
    chosen = _best_by_frame(links, (potential / (lengths - potential))[of_link] * links.overlaps)
    pairs, overlaps = of_link[chosen], links.overlaps[chosen]
    shared = [np.bincount(pairs[overlaps >= alpha - _SLACK], minlength=len(lengths)) for alpha in ALPHAS]
    return [int(each.sum()) for each in shared], [float((each**2 / (lengths - each)).sum()) for each in shared]


def track_tallies(tracked: Tracked, threshold: float) -> dict[str, Any]:
    right, switches = len(tracked.matches.true), int(tracked.is_switch.sum())
    true_boxes, found_boxes = int(tracked.counted.sum()), int(tracked.kept.sum())
    errors = {"background": found_boxes - right, "missed": true_boxes - right, "switch": switches}
    hota_hits, association = _hota(tracked)
    return {
        "correct": int(not any(errors.values())),
        "tp": right,
        "fp": errors["background"],
        "fn": errors["missed"],
        "switches": switches,
        "errors": {name: count for name, count in errors.items() if count},
        "true_boxes": true_boxes,
        "found_boxes": found_boxes,
        "matched_overlap": float(tracked.matches.overlaps.sum()),
        "identity_hits": _identity_hits(tracked, threshold),
        "hota_hits": hota_hits,
        "association": association,
    }
