"""A generated video. People judge it, and its frames' times and sizes are measured."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from engines.answers.kind import NO_ANSWER, Kind, Method, Reply, Tallies, Unread
from engines.datasets.items import DataSet, Item, references_of
from engines.datasets.streams import Streams, require_ffprobe, streams_of
from engines.standards.deviations import Deviation


def _figures(streams: Streams) -> dict[str, float]:
    times = sorted(frame.seconds for frame in streams.frames)
    if len(times) < 2 or times[0] == times[-1]:
        return {}
    gap = (times[-1] - times[0]) / (len(times) - 1)
    return {
        "frame_rate": 1 / gap,
        "bit_rate": 8 * sum(frame.size for frame in streams.frames) / (gap * len(times)) / 1000,
        "frame_gap": 1000 * gap,
        "longest_frame_gap": 1000 * max(later - earlier for earlier, later in pairwise(times)),
    }


def read(reply: Reply, item: Item, method: Method) -> dict[str, Any] | Unread:
    if not (video := next((file for file in reply.media if file.kind == "video"), None)):
        return NO_ANSWER
    streams = streams_of(video.path)
    return {"name": video.name, "figures": _figures(streams), "has_sound": streams.has_sound}


def _tally(answer: Any) -> Tallies:
    figures = answer["figures"] if answer else {}
    return {**figures, "timed": int(bool(figures)), "with_sound": int(bool(answer and answer["has_sound"]))}


def prepare(method: Method, dataset: DataSet, items: Sequence[Item]) -> tuple[Method, list[Deviation]]:
    require_ffprobe()
    return method, []


KIND = Kind(
    prepare=prepare,
    read=read,
    compare=lambda pairs, method: [_tally(answer) for _item, answer in pairs],
    ideal_reply=lambda item, method: references_of(item)[0],
    brief=lambda answer: answer["name"],
    needs_reference=False,
)
