"""Arithmetic and word problems. Every answer is a whole number or an exact decimal."""

from collections.abc import Callable
from decimal import Decimal
from random import Random

from engines.datasets.items import Item
from engines.datasets.starters.words import GOODS, PEOPLE
from engines.i18n import Bilingual, Language


def arithmetic(chance: Random, language: Language) -> Item:
    a, b, c, d = chance.randint(12, 999), chance.randint(12, 999), chance.randint(3, 29), chance.randint(3, 99)
    x, y = Decimal(a) / 10, Decimal(b) / 100
    forms: list[tuple[str, str, int | Decimal]] = [
        ("add", f"{a} + {b} + {d}", a + b + d),
        ("subtract", f"{a} - {b}", a - b),
        ("multiply", f"{d} × {c}", d * c),
        ("divide", f"{d * c} ÷ {c}", d),
        ("precedence", f"{a} + {c} × {d}", a + c * d),
        ("brackets", f"({a} - {d}) × {c}", (a - d) * c),
        ("decimals", f"{x} + {y}", x + y),
        ("decimals", f"{x} × {c}", x * c),
    ]
    form, expression, value = chance.choice(forms)
    question = Bilingual("计算：{}", "Calculate: {}").in_language(language).format(expression)
    return Item("", question, f"{Decimal(value).normalize():f}", tags={"form": form})


# A story's numbers are chosen from its answer backwards wherever a division must come out even.
Numbers = tuple[dict[str, int], int]


def _change(a: int, b: int, c: int) -> Numbers:
    return {"count": a, "price": b, "paid": (a * b + c) // 50 * 50 + 50}, 50 - (a * b + c) % 50 + c


_STORIES: dict[str, tuple[Bilingual, Callable[[int, int, int], Numbers]]] = {
    "change": (
        Bilingual(
            "{who}买了{count}件{goods}，每件{price}元，付了{paid}元。应找回多少元？",
            "{who} buys {count} {goods} at {price} yuan each and pays {paid} yuan. How many yuan is the change?",
        ),
        _change,
    ),
    "boxes": (
        Bilingual(
            "仓库里有{boxes}箱{goods}，每箱{each}件。{who}取走了{taken}件，还剩多少件？",
            "A store has {boxes} boxes of {goods}, with {each} in each box. {who} takes {taken} of the {goods}. "
            "How many are left?",
        ),
        lambda a, b, c: ({"boxes": a, "each": b + c, "taken": c}, a * (b + c) - c),
    ),
    "sharing": (
        Bilingual(
            "{who}有{total}件{goods}，自己留下{kept}件，其余平均分给{teams}个小组。每组分到多少件？",
            "{who} has {total} {goods}, keeps {kept}, and shares the rest equally among {teams} teams. "
            "How many does each team get?",
        ),
        lambda a, b, c: ({"total": a * b + c, "kept": c, "teams": a}, b),
    ),
    "journey": (
        Bilingual(
            "{who}以每小时{speed}千米的速度行驶了{hours}小时，离目的地还有{left}千米。全程多少千米？",
            "{who} drives at {speed} km an hour for {hours} hours, and still has {left} km to go. "
            "How many km is the whole journey?",
        ),
        lambda a, b, c: ({"speed": b + 40, "hours": a, "left": c}, (b + 40) * a + c),
    ),
    "discount": (
        Bilingual(
            "{who}订购了一批{goods}，原价{price}元，现降价{percent}%。现价是多少元？",
            "{who} orders {goods} with a list price of {price} yuan in all, and gets {percent}% off. "
            "How many yuan is the price now?",
        ),
        lambda a, b, _c: ({"price": b * 20, "percent": a * 5}, b * (20 - a)),
    ),
    "working together": (
        Bilingual(
            "{who}每天包装{first}件{goods}，{other}每天包装{second}件。两人一起包装{total}件需要多少天？",
            "{who} packs {first} {goods} a day and {other} packs {second} a day. "
            "How many days do they need to pack {total} together?",
        ),
        lambda a, b, c: ({"first": b, "second": c, "total": a * (b + c)}, a),
    ),
    "comparison": (
        Bilingual(
            "{who}有{count}件{goods}，{other}的数量是{who}的{times}倍还多{more}件。两人一共有多少件？",
            "{who} has {count} {goods}. {other} has {more} more than {times} times as many. "
            "How many do they have in all?",
        ),
        lambda a, b, c: ({"count": b, "times": a, "more": c}, b + a * b + c),
    ),
}


def word_problem(chance: Random, language: Language) -> Item:
    form = chance.choice(list(_STORIES))
    story, numbers_of = _STORIES[form]
    numbers, answer = numbers_of(chance.randint(2, 9), chance.randint(6, 60), chance.randint(5, 48))
    who, other = chance.sample(PEOPLE[language], 2)
    question = story.in_language(language).format(who=who, other=other, goods=chance.choice(GOODS[language]), **numbers)
    return Item("", question, str(answer), tags={"form": form})


MAKERS = {"a": arithmetic, "d": word_problem}
