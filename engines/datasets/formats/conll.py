"""CoNLL columns: a token and its tag on each line, and an empty line after each sentence.

Tags such as B-PER give entities, bare B, M, E and S give words, and any others are parts of speech.
"""

import re
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

from engines.datasets.alignment import aligned_places, similarity
from engines.datasets.items import DataSet, Item, as_text, at_row
from engines.errors import InputError
from engines.files import format_suffix, read_text
from engines.i18n import _
from engines.models.interface import Response
from engines.scripts import HAN
from engines.settings import Settings
from engines.standards.catalogue import Task

_NAMED = re.compile(r"conll|\.(?:bio|bioes|iob2?|bmes)(?:\.|$)", re.IGNORECASE)
_TABLES = (".json", ".jsonl", ".ndjson", ".csv", ".xlsx", ".xlsm", ".xls")
_CHUNK_TAG = re.compile(r"O|[BIMESLU](?:[-_]\S+)?", re.IGNORECASE)
_WITH_POSITION = re.compile(r"(.|\ufffd+)\d+")


class Sentence(NamedTuple):
    row: int
    tokens: list[str]
    tags: list[str]


def _columns(line: str) -> list[str]:
    """A token may itself be a space."""
    line = line.rstrip()
    cells = [cell.strip(" ") or " " for cell in line.split("\t")] if "\t" in line else re.split(" +", line)
    return [cells[0] or " ", *cells[1:]]


def _is_conll(path: Path, text: str) -> bool:
    lines = [_columns(line) for line in text[:20_000].split("\n")[:-1] if line.strip()]
    tags = [cells[-1] for cells in lines if len(cells) > 1 and len(cells[0]) < 40 and _CHUNK_TAG.fullmatch(cells[-1])]
    has_chunks = any(tag == "O" or len(tag) > 1 for tag in tags) or {"B", "E"} <= set(tags)
    return bool(_NAMED.search(path.name)) or (has_chunks and len(tags) >= 0.9 * len(lines))


def _is_remark(line: str, cells: list[str], is_in_sentence: bool) -> bool:
    """CoNLL-U's comments, and its lines for ranges of words."""
    if len(cells) == 10:
        return bool(re.fullmatch(r"\d+[-.]\d+", cells[0]))
    return not is_in_sentence and bool(re.match(r"# (?:.*[ =]|new)", line))


def _sentences(path: Path, text: str) -> list[Sentence]:
    sentences, is_open = [], False
    for row, line in enumerate(text.split("\n"), 1):
        cells = _columns(line)
        if not line.strip() or cells[0] == "-DOCSTART-":
            is_open = False
        elif _is_remark(line, cells, is_open):
            continue
        elif len(cells) < 2:
            raise InputError(_("{where}: a line must hold a token and its tag.", where=at_row(path, row)))
        else:
            if not is_open:
                sentences.append(Sentence(row, [], []))
            token, tag = (cells[1], cells[3]) if len(cells) == 10 and cells[0].isdigit() else (cells[0], cells[-1])
            sentences[-1].tokens.append(token)
            sentences[-1].tags.append(tag)
            is_open = True
    return _without_positions(sentences)


def _without_positions(sentences: list[Sentence]) -> list[Sentence]:
    """Some Chinese files follow each character with its place in the word."""
    if not all(_WITH_POSITION.fullmatch(token) for sentence in sentences for token in sentence.tokens):
        return sentences
    return [each._replace(tokens=[token[0] for token in each.tokens]) for each in sentences]


def _chunks(tags: list[str]) -> Iterator[tuple[int, int, str]]:
    """Tokens from and to, and the type. As in conlleval, an inner tag with no open chunk of its type starts one."""
    start, open_type = 0, None
    for place, tag in enumerate([*tags, "O"]):
        prefix, name = tag[0].upper(), tag[2:]
        if open_type is not None and (prefix in "OBSU" or name != open_type):
            yield start, place, open_type
            open_type = None
        if prefix != "O" and open_type is None:
            start, open_type = place, name
        if prefix in "ESLU":
            yield start, place + 1, name
            open_type = None


def _contents(path: Path, sentences: list[Sentence]) -> Iterator[tuple[str, list[Any]]]:
    """Each sentence's text, and its entities, words or tagged words."""
    tags = [tag for sentence in sentences for tag in sentence.tags]
    tokens = [token for sentence in sentences[:200] for token in sentence.tokens]
    gap = "" if sum(bool(re.search(f"[{HAN}]", token)) for token in tokens) * 4 > len(tokens) else " "
    are_chunks = sum(bool(_CHUNK_TAG.fullmatch(tag)) for tag in tags) >= 0.9 * len(tags)
    are_words = are_chunks and set(tags) <= set("BMESI")
    for sentence in sentences:
        text = gap.join(sentence.tokens)
        if not are_chunks:
            yield text, [[*pair] for pair in zip(sentence.tokens, sentence.tags, strict=True)]
            continue
        for row, tag in enumerate(sentence.tags, sentence.row):
            if not _CHUNK_TAG.fullmatch(tag):
                raise InputError(
                    _("{where}: “{tag}” is no tag such as O, B-PER or I-PER.", where=at_row(path, row), tag=tag[:40])
                )
        starts = [*accumulate((len(token + gap) for token in sentence.tokens), initial=0)]
        spans = [(starts[first], starts[last] - len(gap), name) for first, last, name in _chunks(sentence.tags)]
        entities = [{"type": name, "text": text[start:end], "start": start, "end": end} for start, end, name in spans]
        yield text, [entity["text"] for entity in entities] if are_words else entities


def _read(path: Path, task: Task) -> list[tuple[str, list[Any]]] | None:
    if "tuples" not in task.answers or not path.is_file() or format_suffix(path) in _TABLES:
        return None
    text = read_text(path)
    return list(_contents(path, _sentences(path, text))) if _is_conll(path, text) else None


def read_dataset(path: Path, task: Task, settings: Settings) -> DataSet | None:
    if (contents := _read(path, task)) is None:
        return None
    return DataSet(str(path), tuple(Item(str(number), *content) for number, content in enumerate(contents, 1)))


def _placed(entry: Any, places: list[int], sentence: str) -> Any:
    """An entity in the item's own spelling of the sentence, which may differ in a broken character."""
    if not isinstance(entry, dict) or min(start := places[entry["start"]], last := places[entry["end"] - 1]) < 0:
        return entry
    return {**entry, "text": sentence[start : last + 1], "start": start, "end": last + 1}


def read_predictions(path: Path, dataset: DataSet, task: Task, settings: Settings) -> list[dict[str, Response]] | None:
    if (contents := _read(path, task)) is None:
        return None
    if len(contents) != len(dataset.items):
        message = _(
            "The numbers of sentences differ: {path} has {count}, and {other} has {other_count}.",
            path=path,
            count=len(contents),
            other=dataset.source,
            other_count=len(dataset.items),
        )
        raise InputError(message)
    outputs = {}
    for number, (item, (text, entries)) in enumerate(zip(dataset.items, contents, strict=True), 1):
        if similarity(*(re.sub(r"[\s\ufffd?]", "", each) for each in (text, item.input))) < 0.5:
            message = _(
                "{path}: sentence {number} is not that of {other}.",
                path=path,
                number=number,
                other=dataset.locate(item),
            )
            raise InputError(message)
        places = aligned_places(text, item.input)
        outputs[item.id] = Response(as_text([_placed(entry, places, item.input) for entry in entries]))
    return [outputs]
