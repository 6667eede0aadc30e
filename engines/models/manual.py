"""A system with no API. Nothing here can ask it; an operator does."""

from collections.abc import Iterator, Sequence

from engines.errors import InputError
from engines.i18n import _
from engines.models.interface import Finished, ModelSource, Request, Traits
from engines.settings import Settings


class OperatedByHand:
    def __init__(self) -> None:
        self.runtime: dict[str, str] = {}

    def respond(self, requests: Sequence[Request], settings: Settings) -> Iterator[Finished]:
        raise InputError(_("This system is operated by hand. Enter its outputs on the Entry page, or by worksheet."))


def traits(source: ModelSource) -> Traits:
    return Traits(inputs=("text", "image", "audio", "video"), embeds=False)


def open_model(source: ModelSource) -> OperatedByHand:
    return OperatedByHand()
