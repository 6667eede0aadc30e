"""CIDEr-D (GB/T 45288.4 C.1.12), equal to that of the COCO caption tools."""

import re
from collections.abc import Sequence

import numpy as np

from engines.metrics.metric import Array, Estimator, Rows, ratio
from engines.scripts import HAN, HANGUL, KANA

_ORDER, _SIGMA, _SCALE = 4, 6.0, 10
_WIDE = f"{HAN}{KANA}{HANGUL}"
_LETTER = rf"[^\W_{_WIDE}]"
_CLITIC = re.compile(rf"(?<={_LETTER})(n't|'(?:s|re|ve|ll|d|m))\b|(?<=\bcan)(not)\b")
_TOKEN = re.compile(
    rf"[{_WIDE}]|\bn't\b|(?<= )'(?:s|re|ve|ll|d|m)\b|(?:[a-z]\.){{2,}}|\b(?:mrs?|ms|dr|st)\.|\d+(?:[.,:]\d+)+"
    rf"|{_LETTER}+(?:[-/']{_LETTER}+)*|[&%$#]"
)


def caption_tokens(text: str) -> str:
    """As the Penn Treebank has them, in lower case and without punctuation; Chinese by character."""
    return " ".join(_TOKEN.findall(_CLITIC.sub(r" \1\2", text.lower().replace("’", "'"))))


def cider_by_item(groups: Sequence[Sequence[str]]) -> Array:
    """Each group is an item's output and then its references, as tokens. Rarity is judged from these references."""
    texts = [text.split() for group in groups for text in group]
    sizes, lengths = np.array([len(group) for group in groups]), np.array([len(text) for text in texts])
    item_of = np.repeat(np.arange(len(groups)), sizes)
    output_of = (sizes.cumsum() - sizes)[item_of]
    is_reference = np.arange(len(texts)) != output_of
    vocabulary: dict[str, int] = {}
    tokens = np.array([vocabulary.setdefault(token, len(vocabulary)) for text in texts for token in text], np.int64)
    text_at, ends = np.repeat(np.arange(len(texts)), lengths), np.repeat(lengths.cumsum(), lengths)
    starts, grams = np.arange(len(tokens)), np.zeros(len(tokens), np.int64)
    similarity = np.zeros(len(texts))
    for order in range(_ORDER):
        fits = starts + order < ends[starts]
        starts = starts[fits]
        grams = np.unique(grams[fits] * len(vocabulary) + tokens[starts + order], return_inverse=True)[1]
        # Sorted by n-gram and then by text, an output's entry comes just before those of its references.
        entries, counts = np.unique(grams * len(texts) + text_at[starts], return_counts=True)
        gram, text = np.divmod(entries, len(texts))
        opens = np.diff(gram * len(groups) + item_of[text], prepend=-1) != 0
        first = np.flatnonzero(opens)[opens.cumsum() - 1]
        is_first_reference = is_reference[text] & (np.arange(len(text)) - first == ~is_reference[text[first]])
        rarity = np.log(len(groups) / np.maximum(np.bincount(gram, is_first_reference), 1))
        weights = counts * rarity[gram]
        output_weights = np.where(is_reference[text[first]], 0, weights[first])
        common = np.bincount(text, np.minimum(output_weights, weights) * weights, len(texts))
        norms = np.sqrt(np.bincount(text, weights**2, len(texts)))
        similarity += np.nan_to_num(ratio(common.astype(np.float64), norms * norms[output_of]))
    pairs = np.maximum(lengths - 1, 0)  # The COCO tools measure length in pairs of words.
    similarity *= is_reference * np.exp(-((pairs - pairs[output_of]) ** 2) / (2 * _SIGMA**2))
    scores: Array = _SCALE / _ORDER * np.bincount(item_of, similarity) / (sizes - 1)
    return scores


def cider(rows: Rows) -> Estimator:
    """With one item no word is rare, and the score means nothing."""
    scores = cider_by_item([row["caption"] for row in rows]) if len(rows) > 1 else np.array([np.nan])
    return lambda weights: ratio(weights @ scores, weights.sum(axis=1))
