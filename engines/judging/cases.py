"""What a judge is shown: the tuple that a rater would see, with one question about it."""

from msgspec import Struct

from engines.datasets.items import Media
from engines.i18n import N_, Bilingual, Language, _
from engines.rating.stimuli import Role

_ROLE_NAMES: dict[Role, str] = {
    "earlier_system": N_("System prompt"),
    "earlier_input": N_("Earlier input"),
    "earlier_output": N_("Earlier output"),
    "input": N_("Input"),
    "output": N_("Output"),
    "reference": N_("Reference"),
}


class Exhibit(Struct, frozen=True, omit_defaults=True, gc=False):
    role: Role
    text: str = ""
    file: Media | None = None
    reply: int = 0  # from 1, where several replies are shown together

    @property
    def title(self) -> str:
        return _(_ROLE_NAMES[self.role]) + (f" {self.reply}" if self.reply else "")


class Case(Struct, frozen=True, kw_only=True, gc=False):
    tests: tuple[int, ...]  # places among the judged tests: one, or a pair in the order shown
    item: str  # its id
    position: int  # in the first of those tests
    runs: tuple[int, ...]  # that gave this reply
    turn: int
    scale: str
    task: Bilingual
    language: Language
    exhibits: tuple[Exhibit, ...]
