"""The words that starter items are made of. Names are put together from common parts, and stand for no one."""

from datetime import date, timedelta

from engines.i18n import Language

Words = dict[Language, list[str]]


def _listed(zh: str, en: str) -> Words:
    return {"zh": zh.split("、"), "en": en.split(", ")}


def _joined(first: Words, second: Words) -> Words:
    spaces: dict[Language, str] = {"zh": "", "en": " "}
    return {
        language: [f"{head}{space}{tail}" for head in first[language] for tail in second[language]]
        for language, space in spaces.items()
    }


PEOPLE = _joined(
    _listed(
        "王、李、张、刘、陈、杨、赵、周、吴、徐、孙、郑",
        "Anna, Ben, Clara, David, Emma, Felix, Grace, Henry, Iris, Jack",
    ),
    _listed(
        "雨桐、子轩、思远、晓梅、建平、文静、浩然、丽华、志强、欣怡",
        "Abbott, Barlow, Conway, Dalton, Ellery, Fenwick, Garner, Hobbs, Irwin, Jarvis, Keller, Lowell",
    ),
)
ORGANISATIONS = _joined(
    _listed(
        "青禾、远帆、松涧、澄川、启棠、蓝屿、锦岚、朗谷、星渚、禾木",
        "Alderbrook, Brightmoor, Cedarline, Dunmere, Elmstead, Fernvale, Greywick, Hollowby, Ivorygate, Juniperhill",
    ),
    _listed(
        "仪器公司、物流公司、研究所、出版社、食品厂、设计院", "Instruments, Logistics, Institute, Press, Foods, Design"
    ),
)
CITIES = _listed(
    "杭州、成都、武汉、西安、南京、青岛、厦门、昆明、长沙、沈阳、合肥、兰州、苏州、大连、贵阳、太原",
    "Leeds, Dublin, Oslo, Lisbon, Vienna, Prague, Toronto, Denver, Perth, Madrid, Nairobi, Osaka, Zurich, Boston",
)
GOODS = _listed(
    "台灯、雨衣、衬衫、工具、玩具、仪表、茶具、文具、毛衣、餐具",
    "lamps, raincoats, shirts, tools, toys, gauges, teapots, notebooks, cables, plates",
)
_MONTHS = _listed(
    "", "January, February, March, April, May, June, July, August, September, October, November, December"
)


def date_text(days_on: int, language: Language) -> str:
    """Spelt here, since `strftime` would follow the computer's locale."""
    day = date(2020, 1, 1) + timedelta(days_on)
    if language == "zh":
        return f"{day.year}年{day.month}月{day.day}日"
    return f"{day.day} {_MONTHS['en'][day.month - 1]} {day.year}"
