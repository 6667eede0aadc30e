"""Class names and yes-or-no words, however they are spelled."""

import re
from collections.abc import Sequence
from functools import lru_cache

from engines.answers.classes import class_key

BACKGROUND = "background"
_BACKGROUNDS = ("background", "bg", "背景")
_YES = "1 true yes y positive 是 有 真"
_NO = "0 false no n negative 否 无 不是 没有 假"
_ABNORMAL = (
    "anomaly anomalous abnormal defect defective bad ng change changed 异常 有异常 缺陷 有缺陷 不合格 变化 有变化"
)
_NORMAL = "normal good ok none unchanged nochange 正常 无异常 无缺陷 合格 良品 无变化 未变化"
_SAME = "same match genuine 相同 同一 同一人 同一个 是同一人 匹配 一致"
_DIFFERENT = "different mismatch nomatch impostor 不同 非同一人 不是同一人 不同人 不匹配 不一致"
_STRANGER = "unknown none stranger nobody 未知 陌生人 无 未识别 未注册 库外"


@lru_cache(maxsize=1 << 16)
def name_key(name: str) -> str:
    """`potted plant` and `PottedPlant` have one key; so do `tv/monitor` and `tvmonitor`."""
    key = re.sub(r"(?<=\D)[ /-]+|[ /]+(?=\D)", "", class_key(name))
    return BACKGROUND if key in _BACKGROUNDS else key


class Spellings(dict[str, str]):
    """From any spelling of a class to the data's own. A name that the data lacks stays as it is."""

    def __init__(self, classes: Sequence[str]) -> None:
        super().__init__({name: name for name in classes})
        self._by_key = {name_key(name): name for name in reversed(classes)}
        self.classes = frozenset(classes)
        if len(classes) == 1:  # With one class there is no need to name it.
            self[""] = classes[0]

    def __missing__(self, name: str) -> str:
        keys = (name_key(spelling) for spelling in (name, *name.split(", ")))
        unlabelled = self.classes == {""}  # Where the data has no classes, any will do.
        found = self[name] = next(
            (self._by_key[key] for key in keys if key in self._by_key), "" if unlabelled else name
        )
        return found


def _either(text: str, yes: str, no: str) -> bool | None:
    key = name_key(text)
    return True if key in f"{_YES} {yes}".split() else False if key in f"{_NO} {no}".split() else None


def says_abnormal(text: str) -> bool | None:
    return _either(text, _ABNORMAL, _NORMAL)


def says_same(text: str) -> bool | None:
    return _either(text, _SAME, _DIFFERENT)


def is_stranger(name: str) -> bool:
    return name_key(name) in ("", *_STRANGER.split())
