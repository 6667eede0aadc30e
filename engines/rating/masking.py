"""Keeping a model from naming itself to a rater."""

import re
from collections.abc import Iterable

MASK = "■■■"
_SHORTEST_NAME = 4  # bytes. Masking a name such as "A" would mangle every reply.
# Imported outputs take their file's name, which is often an ordinary word that gives nothing away.
_ORDINARY = re.compile(
    r"(model|output|pred|prediction|response|result|answer|system|baseline|version|default|local|test|data)s?"
    r"|模型|输出|模型输出|预测|结果|预测结果|回答|测试",
    re.IGNORECASE,
)


def telltale_words(model_names: Iterable[str]) -> set[str]:
    """Each name, its maker's, and its family's: "Qwen" for "Qwen2.5-7B"."""
    names = {part for name in model_names for part in name.split("/")}
    families = {found[0] for name in names if (found := re.match(r"[^\W\d_]+(?=[-_ ]?[rRvV]?\d)", name))}
    return {word for word in names | families if len(word.encode()) >= _SHORTEST_NAME and not _ORDINARY.fullmatch(word)}


def masked(text: str, words: Iterable[str], given: str) -> str:
    """The text without the words that would give its model away. A word that the item itself gives is no hint."""
    for word in sorted(words, key=len, reverse=True):
        pattern = re.compile(rf"(?<![a-z0-9]){re.escape(word)}(?![a-z])", re.IGNORECASE)
        if not pattern.search(given):
            text = pattern.sub(MASK, text)
    return text
