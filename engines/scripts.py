"""Telling which language a text is in, as far as prompts and tokenisers need to know."""

import re
from collections.abc import Sequence
from typing import Literal

TextLanguage = Literal["zh", "en", "ja", "ko", "other"]

HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
KANA = "\u3040-\u30ff"
HANGUL = "\uac00-\ud7af"
_ENGLISH_WORDS = frozenset(["the", "and", "of", "to", "is", "you", "that", "with", "are", "this", "it", "for", "my"])


def language_of(texts: Sequence[str]) -> TextLanguage:
    """The language of most of the text, judged on up to about 500 evenly spaced pieces."""
    text = " ".join(piece[:300] for piece in texts[:: max(1, len(texts) // 500)])
    han, kana, hangul = (len(re.findall(f"[{script}]", text)) for script in (HAN, KANA, HANGUL))
    words = re.findall(rf"[^\W\d_{HAN}{KANA}{HANGUL}]+", text.lower())
    if (han + kana + hangul) * 2 > len(words):
        return "ko" if hangul > han else "ja" if kana * 5 > han else "zh"
    common = sum(word in _ENGLISH_WORDS for word in words)
    return "en" if common * 25 > len(words) else "other"
