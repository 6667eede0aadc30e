"""The starter suites: items generated from a seed, whose answers are right by construction.

Wherever a data path is taken, `starter:maths-zh` names one, and `starter:maths-zh-seed7` the same with another seed.
"""

import random
import re
from importlib import import_module

from msgspec import Struct
from msgspec.structs import replace

from engines.datasets.items import DataSet, Item
from engines.errors import InputError
from engines.i18n import LANGUAGE_NAMES, Bilingual, Language, _

PREFIX = "starter:"
ITEMS_AN_ABILITY = 200


class Subject(Struct, frozen=True):
    """Its module has MAKERS: for each ability's letter, a function of (Random, Language) that gives an Item."""

    key: str
    task: str
    title: Bilingual


SUBJECTS = (
    Subject("maths", "45288.2/5.1.4", Bilingual("算术与应用题", "Arithmetic and word problems")),
    Subject("extraction", "45288.2/5.1.3", Bilingual("实体与关系抽取", "Mentions and relations")),
    Subject("long-text", "45288.2/5.1.11", Bilingual("长文本查找", "Finding facts in long text")),
    Subject("structured", "45288.2/5.2.8", Bilingual("按模式生成 JSON 与 XML", "JSON and XML to a schema")),
)


class Suite(Struct, frozen=True):
    subject: Subject
    language: Language
    seed: int = 0

    @property
    def name(self) -> str:
        return f"{PREFIX}{self.subject.key}-{self.language}" + (f"-seed{self.seed}" if self.seed else "")

    @property
    def task(self) -> str:
        return self.subject.task

    @property
    def title(self) -> str:
        return _("{title} ({language}, synthetic)", title=self.subject.title, language=LANGUAGE_NAMES[self.language])

    def generate(self) -> DataSet:
        makers = import_module(f"engines.datasets.starters.{self.subject.key.replace('-', '_')}").MAKERS
        items: dict[str, Item] = {}
        for letter, make in makers.items():
            chance, wanted = random.Random(f"{self.name}:{letter}"), len(items) + ITEMS_AN_ABILITY
            while len(items) < wanted:
                item = make(chance, self.language)
                items.setdefault(item.input, replace(item, id=f"synthetic-{len(items) + 1:04}", ability=letter))
        return DataSet(self.name, tuple(items.values()), is_synthetic=True)


def all_suites(seed: int = 0) -> list[Suite]:
    return [Suite(subject, language, seed) for subject in SUBJECTS for language in LANGUAGE_NAMES]


def find_suite(name: str, seed: int = 0) -> Suite:
    """With or without its prefix. A seed in the name comes before `seed`."""
    plain, _mark, digits = name.lower().removeprefix(PREFIX).partition("-seed")
    for suite in all_suites() if re.fullmatch("[0-9]{0,18}", digits) else []:
        if suite.name == PREFIX + plain:
            return replace(suite, seed=int(digits or seed))
    known = ", ".join(suite.name for suite in all_suites())
    raise InputError(_("There is no starter suite “{name}”. The suites are: {known}.", name=name, known=known))


def suite_named(name: str) -> Suite | None:
    """None for a name that does not begin with `starter:`."""
    return find_suite(name) if name.lower().startswith(PREFIX) else None
