"""A generated image, sound or video. Only people can judge it."""

from engines.answers.kind import NO_ANSWER, Kind
from engines.datasets.items import references_of

KIND = Kind(
    read=lambda reply, item, method: [file.name for file in reply.media] or NO_ANSWER,
    compare=lambda pairs, method: [{} for _pair in pairs],
    ideal_reply=lambda item, method: references_of(item)[0],
    needs_reference=False,
)
