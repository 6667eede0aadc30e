"""Continuous batching: all rows decode together, and a finished row is given to the next prompt at once."""

import time
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from engines.models.interface import Finish
from engines.models.language.cache import new_cache
from engines.models.language.decoder import Decoder, Embed, Tokens

MAX_ROWS = 64  # More rows gain little, and hold back more results.
PREFILL_CHUNK = 512  # Bounds the memory that a long prompt needs, and the wait for a pause.
# A picture's tokens cost far more, since it is encoded as they are reached.
PICTURE_ROWS, PICTURE_CHUNK = 8, 128


@dataclass
class Generation:
    """One prompt on its way through the decoder."""

    position: int
    prompt: Tokens
    limit: int
    seed: int
    tokens: list[int] = field(default_factory=list)
    finish: Finish | None = None
    started: float = 0.0
    first_token_at: float = 0.0
    ended: float = 0.0

    @property
    def length(self) -> int:
        return len(self.prompt) + len(self.tokens)


@dataclass(frozen=True)
class Sampler:
    end_tokens: frozenset[int]
    temperature: float
    top_p: float

    def _sample(self, generation: Generation, logits: NDArray[np.floating]) -> int:
        weights = np.exp((logits.astype(np.float64) - logits.max()) / self.temperature)
        order = np.argsort(-weights, kind="stable") if self.top_p < 1 else np.arange(len(weights))
        totals = weights[order].cumsum()
        nucleus = totals[np.searchsorted(totals, self.top_p * totals[-1])]
        # Seeded by item and step, so that the reply does not depend on what else is in the batch.
        chance = np.random.default_rng([generation.seed, len(generation.tokens)]).random()
        return int(order[np.searchsorted(totals, chance * nucleus)])

    def extend(self, generation: Generation, logits: NDArray[np.floating]) -> None:
        token = int(logits.argmax())
        generation.ended = time.perf_counter()
        generation.first_token_at = generation.first_token_at or generation.ended
        if not np.isfinite(logits[token]):
            generation.finish = "fault"
            return
        if self.temperature:
            token = self._sample(generation, logits)
        if token in self.end_tokens:
            generation.finish = "stop"
            return
        generation.tokens.append(token)
        if len(generation.tokens) == generation.limit:
            generation.finish = "length"


def generate(
    decoder: Decoder,
    generations: Sequence[Generation],
    sampler: Sampler,
    max_rows: int | None,
    embed: Embed | None = None,
) -> Iterator[list[Generation]]:
    """Yields what finished after each forward pass. With one row nothing is shared, so times are true latencies."""
    if not generations:
        return
    capacity = max(len(generation.prompt) + generation.limit for generation in generations)
    row_count = min(
        len(generations), max_rows or (PICTURE_ROWS if embed else MAX_ROWS), decoder.rows_that_fit(capacity)
    )
    cache, waiting = new_cache(decoder, row_count, capacity, embed), deque(generations)
    rows: list[Generation | None] = [None] * row_count

    def prefill(row: int, generation: Generation) -> Iterator[list[Generation]]:
        generation.started = time.perf_counter()
        done = cache.claim(row, generation.prompt, share=max_rows != 1)
        while done < len(generation.prompt):
            chunk = generation.prompt[done : done + (PICTURE_CHUNK if embed else PREFILL_CHUNK)]
            done += len(chunk)
            logits = cache.forward(row, chunk[None], np.array([done]))
            if done == len(generation.prompt):
                sampler.extend(generation, logits[0])
            yield [generation] if generation.finish else []

    while True:
        for row in range(len(rows)):
            while rows[row] is None and waiting:
                generation = waiting.popleft()
                yield from prefill(row, generation)
                rows[row] = None if generation.finish else generation
        while None in rows:  # Nothing waits: close the gaps with the last rows.
            if last := rows.pop():
                gap = rows.index(None)
                cache.copy_row(len(rows), gap, last.length)
                rows[gap] = last
        active = [generation for generation in rows if generation]
        if not active:
            return
        newest = np.array([generation.tokens[-1:] for generation in active])
        all_logits = cache.forward(0, newest, np.array([generation.length for generation in active]))
        for generation, logits in zip(active, all_logits, strict=True):
            sampler.extend(generation, logits)
        rows = [None if generation.finish else generation for generation in active]
        yield [generation for generation in active if generation.finish]
