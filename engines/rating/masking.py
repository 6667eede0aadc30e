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
# What these families call themselves and their makers, whatever the checkpoint is named.
_SELF_NAMES = {
    "qwen|qwq|tongyi|千问": ("Qwen", "Tongyi", "Qianwen", "通义千问", "千问", "阿里云", "Alibaba Cloud"),
    "deepseek": ("DeepSeek", "深度求索"),
    "(chat)?glm|智谱": ("ChatGLM", "GLM", "智谱清言", "智谱", "Zhipu"),
    "ernie|文心": ("ERNIE", "文心一言", "文心大模型"),
    "hunyuan|混元": ("Hunyuan", "腾讯混元", "混元"),
    "doubao|豆包": ("Doubao", "豆包", "字节跳动", "ByteDance"),
    "kimi|moonshot": ("Kimi", "Moonshot", "月之暗面"),
    "baichuan|百川": ("Baichuan", "百川智能", "百川大模型"),
    "intern(lm|vl)|书生": ("InternLM", "InternVL", "书生·浦语", "书生浦语", "上海人工智能实验室"),
    "minicpm": ("MiniCPM", "面壁智能", "OpenBMB"),
    "llama": ("Llama", "Meta AI"),
    "(chat)?gpt": ("ChatGPT", "OpenAI"),
}


def telltale_words(model_names: Iterable[str]) -> set[str]:
    """Each name, its maker's, and its family's: "Qwen" for "Qwen2.5-7B"."""
    names = {part for name in model_names for part in name.split("/")}
    families = {found[0] for name in names if (found := re.match(r"[^\W\d_]+(?=[-_ ]?[rRvV]?\d)", name))}
    words = {word for word in names | families if len(word.encode()) >= _SHORTEST_NAME}
    for family, self_names in _SELF_NAMES.items():
        if any(re.search(rf"(?<![a-z])({family})(?![a-z])", name, re.IGNORECASE) for name in names):
            words.update(self_names)
    return {word for word in words if not _ORDINARY.fullmatch(word)}


def masked(text: str, words: Iterable[str], given: str) -> str:
    """The text without the words that would give its model away. A word that the item itself gives is no hint."""
    for word in sorted(words, key=len, reverse=True):
        pattern = re.compile(rf"(?<![a-z0-9]){re.escape(word)}(?![a-z])", re.IGNORECASE)
        if not pattern.search(given):
            text = pattern.sub(MASK, text)
    return text
