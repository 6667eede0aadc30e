"""Long logs of look-alike entries, in which one entry, or one in each of two documents, holds the answer."""

from random import Random

from msgspec import Struct

from engines.datasets.items import Item
from engines.datasets.starters.words import CITIES, GOODS, ORGANISATIONS, PEOPLE, date_text
from engines.i18n import Bilingual, Language

LENGTHS = (30, 60, 120)  # entries

_ENTRIES = (
    Bilingual(
        "{date}，{person}验收了订单{order}，内有{goods}{count}件，发往{city}。",
        "On {date}, {person} checked order {order}, which held {count} {goods} and went to {city}.",
    ),
    Bilingual(
        "发往{city}的订单{order}共有{count}件{goods}，由{person}于{date}验收。",
        "Order {order}, bound for {city} with {count} {goods}, was checked by {person} on {date}.",
    ),
    Bilingual(
        "订单{order}的验收人是{person}；这{count}件{goods}已于{date}发往{city}。",
        "{person} was the one who checked order {order}; its {count} {goods} left for {city} on {date}.",
    ),
)
_QUESTIONS = {
    "person": Bilingual("订单{order}是谁验收的？请写出姓名。", "Who checked order {order}? Give the full name."),
    "city": Bilingual("订单{order}发往哪个城市？", "To which city did order {order} go?"),
    "count": Bilingual(
        "订单{order}有多少件货物？只写数字。", "How many pieces were in order {order}? Give digits alone."
    ),
}
_STAFF = Bilingual("{person}在{firm}工作。", "{person} works at {firm}.")
_EMPLOYER = Bilingual(
    "验收订单{order}的人在哪个单位工作？", "At which organisation does the person who checked order {order} work?"
)
_LOG, _LIST = Bilingual("《发货记录》", "Dispatch log"), Bilingual("《人员名册》", "Staff list")


class _Log(Struct, frozen=True):
    text: str
    entries: list[dict[str, str]]
    asked: dict[str, str]
    tags: dict[str, str]


def _log(chance: Random, language: Language) -> _Log:
    length = chance.choice(LENGTHS)
    days = sorted(chance.sample(range(1500), length))
    entries = [
        {
            "order": f"K{order}",
            "date": date_text(day, language),
            "person": chance.choice(PEOPLE[language]),
            "city": chance.choice(CITIES[language]),
            "goods": chance.choice(GOODS[language]),
            "count": str(chance.randint(11, 990)),
        }
        for order, day in zip(chance.sample(range(1000, 10_000), length), days, strict=True)
    ]
    lines = [chance.choice(_ENTRIES).in_language(language).format(**entry) for entry in entries]
    place = chance.randrange(length)
    tags = {"entries": str(length), "position": ("start", "middle", "end")[place * 3 // length]}
    return _Log("\n".join([_LOG.in_language(language), *lines]), entries, entries[place], tags)


def detail(chance: Random, language: Language) -> Item:
    log, wanted = _log(chance, language), chance.choice(list(_QUESTIONS))
    question = _QUESTIONS[wanted].in_language(language).format(**log.asked)
    return Item("", f"{log.text}\n\n{question}", log.asked[wanted], tags=log.tags)


def across_documents(chance: Random, language: Language) -> Item:
    log = _log(chance, language)
    people = sorted({entry["person"] for entry in log.entries})
    employers = {person: chance.choice(ORGANISATIONS[language]) for person in people}
    staff = [_STAFF.in_language(language).format(person=person, firm=firm) for person, firm in employers.items()]
    parts = (
        log.text,
        "\n".join([_LIST.in_language(language), *staff]),
        _EMPLOYER.in_language(language).format(**log.asked),
    )
    return Item("", "\n\n".join(parts), employers[log.asked["person"]], tags=log.tags)


MAKERS = {"c": detail, "d": across_documents}
