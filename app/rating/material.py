"""A panel's material: the stimuli that raters may see, and the key that says where each came from."""

import math
import os
import secrets
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import msgspec
from msgspec import Struct

from app.rating.records import Panel
from app.rating.tuples import Piece, drafts_of
from app.testing.records import Test
from engines.datasets.items import Item, Media
from engines.errors import InputError
from engines.evidence import EvidenceStore
from engines.i18n import Bilingual, _
from engines.models.interface import Response
from engines.rating.cleaning import Cleaned, clean
from engines.rating.drawing import Block, draw_subsets
from engines.rating.examples import Example
from engines.rating.masking import MASK, telltale_words
from engines.rating.protocol import Protocol, listed
from engines.rating.rubrics import Rubric
from engines.rating.stimuli import Lesson, Part, Stimulus, Trial, stimulus_of


class Origin(Struct, frozen=True, gc=False):
    test: int
    item: int  # its position in the test
    runs: tuple[int, ...]
    scales: tuple[str, ...]


class Gold(Struct, frozen=True):
    scale: str
    score: int


class Key(Struct, kw_only=True):
    origins: dict[str, Origin] = {}  # by stimulus
    gold: dict[str, Gold] = {}
    training: list[Trial] = []
    common: list[Block] = []  # the shared block and the gold items
    subsets: list[list[Block]] = []
    shared_items: int = 0
    subset_items: int = 0  # in each
    weights: dict[int, dict[int, float]] = {}  # by test, for every item that has replies
    identical: dict[int, list[int]] = {}  # by test, the items whose runs all gave one reply
    masked: dict[int, int] = {}  # by test, the tuples in which a name is masked
    media: dict[str, Cleaned] = {}  # by the original's hash: the log of gains and conversions
    is_visual: bool = False
    has_sound: bool = False


class Replies(NamedTuple):
    test_id: int
    test: Test
    by_item: dict[int, dict[int, Response]]  # by position, then run


def key_of(store: EvidenceStore, panel: Panel) -> Key:
    return msgspec.json.decode(store.get(panel.key), type=Key)


def stimuli_of(store: EvidenceStore, panel: Panel) -> dict[str, Stimulus]:
    return msgspec.json.decode(store.get(panel.stimuli), type=dict[str, Stimulus])


def _weight(item: Item, column: str) -> float:
    try:
        if 0 < (weight := float(item.tags.get(column, "") if column else 1)) < math.inf:
            return weight
    except ValueError:
        pass
    raise InputError(_("Item {id} has no weight above 0 in the column “{name}”.", id=item.id, name=column))


def hidden_words(tests: Sequence[Replies], further: str) -> list[str]:
    sources = [each.test.model.source for each in tests]
    names = [name for source in sources for name in (source.name, source.served_name)]
    return sorted({*telltale_words(names), *listed(further)})


class _Builder:
    def __init__(self, store: EvidenceStore, rubric: Rubric, protocol: Protocol) -> None:
        self._store, self._rubric, self._protocol = store, rubric, protocol
        self.key = Key()
        self._drafted: dict[str, tuple[list[Piece], Bilingual]] = {}
        # The same item in several tests goes to one rater, whose bias then favours no model.
        self._by_item: dict[tuple[object, ...], list[Block]] = {}

    def _trial(
        self, pieces: list[Piece], task: Bilingual, scales: tuple[str, ...], lesson: Lesson | None = None
    ) -> Trial:
        name = secrets.token_hex(8)
        self._drafted[name] = pieces, task
        return Trial(name, scales, lesson=lesson)

    def add_test(self, replies: Replies, hidden: Sequence[str]) -> None:
        test_id, items, task = replies.test_id, self._store.get_items(replies.test.items), replies.test.method.task
        key, protocol = self.key, self._protocol
        key.weights[test_id], key.identical[test_id], key.masked[test_id] = {}, [], 0
        for position, stored in replies.by_item.items():
            item, responses = items[position], dict(zip(stored, self._store.located([*stored.values()]), strict=True))
            key.weights[test_id][position] = _weight(item, protocol.weight_column)
            blocks, different = drafts_of(item, responses, self._rubric, protocol.window, hidden)
            key.identical[test_id] += [position] if different == 1 < len(responses) else []
            same_item = (item.id, item.input, *(file.sha256 for file in item.media))
            for block in blocks:
                trials = tuple(self._trial(draft.pieces, task.name, draft.scales) for draft in block)
                self._by_item.setdefault(same_item, []).append(trials)
                for trial, draft in zip(trials, block, strict=True):
                    key.origins[trial.stimulus] = Origin(test_id, position, draft.runs, draft.scales)
                    key.masked[test_id] += any(MASK in str(piece.content) for piece in draft.pieces)

    def add_example(self, example: Example, task: Bilingual) -> None:
        files = tuple(content for _role, content in example.contents if isinstance(content, Media))
        stored = dict(zip(files, self._store.put_media([Item("", media=files)])[0].media, strict=True))
        pieces = [Piece(role, each if isinstance(each, str) else stored[each]) for role, each in example.contents]
        if example.use == "training":
            self.key.training.append(self._trial(pieces, task, (example.scale,), example.lesson))
        else:  # It is asked exactly as the others are, so that it cannot be told from them.
            scales = self._rubric.scales
            across_runs = next(scale.across_runs for scale in scales if scale.id == example.scale)
            trial = self._trial(pieces, task, tuple(scale.id for scale in scales if scale.across_runs == across_runs))
            self.key.gold[trial.stimulus] = Gold(example.scale, example.lesson.score)
            self.key.common.append((trial,))

    def clean_media(self) -> Iterator[tuple[int, int]]:
        pieces = (piece for pieces, _task in self._drafted.values() for piece in pieces)
        files = {piece.content.sha256: piece.content for piece in pieces if isinstance(piece.content, Media)}

        def cleaned(file: Media) -> Cleaned | InputError:
            try:
                if not self._store.is_intact(file.sha256):
                    raise InputError(_("{path}: this evidence file has been changed.", path=file.path))
                return clean(file, self._store, self._protocol.loudness)
            except InputError as error:
                return error

        refusals = []
        with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as threads:
            for done, (sha256, outcome) in enumerate(zip(files, threads.map(cleaned, files.values()), strict=True), 1):
                if isinstance(outcome, Cleaned):
                    self.key.media[sha256] = outcome
                else:
                    refusals.append(str(outcome))
                yield done, len(files)
        if refusals and not self._protocol.skip_unplayable:
            advice = _(
                "Files that cannot be shown: {count}. The setting skip_unplayable leaves them unrated.",
                count=len(refusals),
            )
            raise InputError("\n".join([*list(Counter(refusals))[:10], advice]))

    def _part(self, piece: Piece) -> Part:
        if isinstance(piece.content, str):
            return Part(role=piece.role, text=piece.content, reply=piece.reply)
        cleaned = self.key.media[piece.content.sha256]
        facts = {name: getattr(cleaned, name) for name in ("file", "seconds", "frames", "has_sound")}
        return Part(role=piece.role, kind=piece.content.kind, reply=piece.reply, **facts)

    def deal(self, seed: int) -> dict[str, Stimulus]:
        key = self.key
        stimuli = {
            name: stimulus_of(map(self._part, pieces), task, self._protocol)
            for name, (pieces, task) in sorted(self._drafted.items())
            if all(isinstance(piece.content, str) or piece.content.sha256 in key.media for piece in pieces)
        }

        def playable(blocks: list[Block]) -> list[Block]:
            return [block for block in blocks if all(trial.stimulus in stimuli for trial in block)]

        if not (items := [kept for blocks in self._by_item.values() if (kept := playable(blocks))]):
            raise InputError(_("These tests leave nothing to rate on these indicators."))
        shared, subsets = draw_subsets(items, self._protocol, seed)
        key.common = [*playable(key.common), *(block for blocks in shared for block in blocks)]
        key.subsets = [[block for blocks in subset for block in blocks] for subset in subsets]
        key.training = [trial for trial in key.training if trial.stimulus in stimuli]
        key.shared_items, key.subset_items = len(shared), len(subsets[0])
        parts = [part for stimulus in stimuli.values() for part in stimulus.parts]
        key.is_visual = any(part.kind in ("image", "video") for part in parts)
        key.has_sound = any(part.has_sound for part in parts)
        return stimuli


def build_material(
    store: EvidenceStore,
    tests: Sequence[Replies],
    examples: Sequence[Example],
    rubric: Rubric,
    protocol: Protocol,
    seed: int,
) -> Iterator[tuple[int, int] | tuple[Key, str]]:
    """Yields how many files are done and of how many; last, the key and the evidence file of the stimuli."""
    builder, hidden = _Builder(store, rubric, protocol), hidden_words(tests, protocol.hide)
    for replies in tests:
        builder.add_test(replies, hidden)
    for example in examples:
        builder.add_example(example, tests[0].test.method.task.name)
    yield from builder.clean_media()
    stimuli = builder.deal(seed)
    yield builder.key, store.put(msgspec.json.encode(stimuli))
