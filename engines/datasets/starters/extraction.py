"""Short notices, with the mentions or the relations that they were built from."""

from random import Random
from string import Formatter

from engines.datasets.items import Item
from engines.datasets.starters.words import CITIES, ORGANISATIONS, PEOPLE, date_text
from engines.i18n import Bilingual, Language

_TYPES = {
    "person": Bilingual("人名", "person"),
    "firm": Bilingual("机构", "organisation"),
    "city": Bilingual("地点", "location"),
    "date": Bilingual("日期", "date"),
}
_NOTICES = (
    Bilingual(
        "{date}，{person}代表{firm}在{city}签署了合同。", "On {date}, {person} signed a contract for {firm} in {city}."
    ),
    Bilingual(
        "{firm}宣布，新厂房将于{date}在{city}启用。", "{firm} said that its new plant in {city} will open on {date}."
    ),
    Bilingual("{person}和{person2}于{date}抵达{city}。", "{person} and {person2} arrived in {city} on {date}."),
    Bilingual("{firm}的{person}向{firm2}提交了申请。", "{person} of {firm} sent an application to {firm2}."),
    Bilingual(
        "货物于{date}从{city}发出，{date2}运抵{city2}。",
        "The goods left {city} on {date} and reached {city2} on {date2}.",
    ),
    Bilingual(
        "据{person}介绍，{firm}在{city}和{city2}都设有仓库。",
        "According to {person}, {firm} has stores in {city} and {city2}.",
    ),
    Bilingual(
        "原定于{date}的会议改由{person}主持。", "The meeting planned for {date} will now be chaired by {person}."
    ),
    Bilingual(
        "{person}把样品交给{person2}，请其转送{firm}。", "{person} gave {person2} the samples to pass on to {firm}."
    ),
)
# A relation's name, its two ends, and sentences that state it without using the name.
_RELATIONS = (
    (
        Bilingual("任职于", "works for"),
        ("person", "firm"),
        (
            Bilingual("{0}是{1}的工程师。", "{0} is an engineer at {1}."),
            Bilingual("{1}聘用了{0}。", "{1} employs {0}."),
        ),
    ),
    (
        Bilingual("总部位于", "headquartered in"),
        ("firm", "city"),
        (
            Bilingual("{0}把总部设在{1}。", "{0} has its head office in {1}."),
            Bilingual("{1}是{0}的总部所在地。", "The head office of {0} is in {1}."),
        ),
    ),
    (
        Bilingual("出生地", "place of birth"),
        ("person", "city"),
        (
            Bilingual("{0}生于{1}。", "{0} was born in {1}."),
            Bilingual("{1}是{0}出生的城市。", "{1} is where {0} was born."),
        ),
    ),
    (
        Bilingual("供货给", "supplier of"),
        ("firm", "firm"),
        (
            Bilingual("{0}向{1}供应零件。", "{0} sells parts to {1}."),
            Bilingual("{1}从{0}采购零件。", "{1} buys its parts from {0}."),
        ),
    ),
)


def _unused_values(chance: Random, language: Language) -> dict[str, list[str]]:
    """Enough of each type for one item, all different."""
    pools = {"person": PEOPLE, "firm": ORGANISATIONS, "city": CITIES}
    dates = [date_text(day, language) for day in chance.sample(range(1500), 8)]
    return {kind: chance.sample(pool[language], 8) for kind, pool in pools.items()} | {"date": dates}


def _paragraph(sentences: list[str], language: Language) -> str:
    return ("" if language == "zh" else " ").join(sentences)


def mentions(chance: Random, language: Language) -> Item:
    unused, sentences = _unused_values(chance, language), []
    found: dict[str, list[str]] = {name.in_language(language): [] for name in _TYPES.values()}
    for notice in chance.sample(_NOTICES, chance.randint(1, 3)):
        pattern = notice.in_language(language)
        values = {slot: unused[slot.rstrip("2")].pop() for _text, slot, *_rest in Formatter().parse(pattern) if slot}
        if "date2" in values:
            values["date"], values["date2"] = (date_text(day, language) for day in _journey(chance))
        for slot, value in values.items():
            found[_TYPES[slot.rstrip("2")].in_language(language)].append(value)
        sentences.append(pattern.format(**values))
    return Item("", _paragraph(sentences, language), found, tags={"sentences": str(len(sentences))})


def _journey(chance: Random) -> tuple[int, int]:
    """Its days are in order, and later than any other date of the item."""
    start = chance.randint(1500, 1800)
    return start, start + chance.randint(1, 20)


def relations(chance: Random, language: Language) -> Item:
    unused, sentences, triples = _unused_values(chance, language), [], []
    for name, ends, wordings in chance.sample(_RELATIONS, chance.randint(1, 3)):
        head, tail = (unused[end].pop() for end in ends)
        sentences.append(chance.choice(wordings).in_language(language).format(head, tail))
        triples.append([head, name.in_language(language), tail])
    return Item("", _paragraph(sentences, language), triples, tags={"sentences": str(len(sentences))})


MAKERS = {"b": mentions, "d": relations}
