"""The seeded draws of GB/T 45288.4 7.2 a and 7.4: who rates, which items, and in what order."""

import random
from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import TypeVar

from engines.rating.protocol import Protocol
from engines.rating.stimuli import Trial

T = TypeVar("T")

Block = tuple[Trial, ...]  # shown in a row, as the turns of one dialogue are


def draw_raters(genders: Mapping[str, str], count: int, seed: int) -> list[str]:
    """Women and men in turn while both last, so that any first few are as balanced as the whole."""
    chance = random.Random(f"{seed}/raters")
    groups = [sorted(code for code in genders if genders[code] == gender) for gender in sorted(set(genders.values()))]
    for group in groups:
        chance.shuffle(group)
    chance.shuffle(groups)
    groups.sort(key=lambda group: len(group) * 2 < count)  # An odd place goes to a gender that can fill it.
    return [code for turn in zip_longest(*groups) for code in turn if code][:count]


def draw_subsets(items: Sequence[T], protocol: Protocol, seed: int) -> tuple[list[T], list[list[T]]]:
    """The shared block and the subsets. What does not divide evenly joins the shared block, so subsets are equal."""
    drawn = random.Random(f"{seed}/subsets").sample(items, len(items))
    size = max(len(items) - protocol.shared, 0) // protocol.active
    subsets = [drawn[number * size : (number + 1) * size] for number in range(protocol.active)]
    return drawn[protocol.active * size :], subsets


def draw_trials(blocks: Sequence[Block], scales: Sequence[str], protocol: Protocol, seed: str) -> list[Trial]:
    """Every pass has its own order."""
    chance = random.Random(seed)
    passes = [[scale] for scale in scales] if protocol.order == "one_at_a_time" else [list(scales)]
    return [
        Trial(trial.stimulus, asked, section)
        for section, wanted in enumerate(passes * protocol.rounds, 1)
        for block in chance.sample(blocks, len(blocks))
        for trial in block
        if (asked := tuple(scale for scale in wanted if scale in trial.scales))
    ]
