"""A recogniser such as wav2vec 2.0, which takes the waveform and scores every symbol at every moment."""

import time
from collections.abc import Generator, Iterator, Sequence
from itertools import groupby
from pathlib import Path

import numpy as np
from msgspec import Struct

from engines.datasets.audio import Samples
from engines.errors import InputError
from engines.files import read_structured
from engines.i18n import _
from engines.models.hub_layout import optional_config
from engines.models.interface import Finished, ModelSource, Request, Response, Traits, faulted
from engines.models.onnx_session import ELEMENT_TYPES, open_session, runtime_of
from engines.models.sources import folder_of, onnx_file_of
from engines.models.speech.features import standardised
from engines.models.speech.hearing import TRAITS, speech_of
from engines.models.speech.windows import joined, split_at_pauses, splitting_note
from engines.settings import Settings

PIECE_SECONDS = 60  # Attention's memory grows with the square of the length.
_SHORTEST_SECONDS = 0.1  # The first convolutions need this much.


class Hearing(Struct, frozen=True):
    """From preprocessor_config.json."""

    sampling_rate: int
    do_normalize: bool


def _symbols(folder: Path) -> dict[int, str]:
    """What each number adds to the text. The blank adds nothing."""
    config = optional_config(folder / "tokenizer_config.json")
    numbers = read_structured(folder / "vocab.json", dict[str, int]) | optional_config(folder / "added_tokens.json")

    def token(name: str, default: str) -> str:
        stated = config.get(f"{name}_token") or default
        return str(stated["content"] if isinstance(stated, dict) else stated)

    written = {token("pad", "<pad>"): "", token("bos", "<s>"): "", token("eos", "</s>"): ""}
    written |= {token("word_delimiter", "|"): " ", token("unk", "<unk>"): "\ufffd"}  # one wrong character, not five
    return {number: written.get(symbol, symbol) for symbol, number in numbers.items()}


class CtcRecogniser:
    def __init__(self, path: Path, provider: str = "") -> None:
        folder = folder_of(str(path))
        self._hearing, self._symbols = read_structured(folder / "preprocessor_config.json", Hearing), _symbols(folder)
        self._session = open_session(onnx_file_of(str(path)), provider)
        self._types = {port.name: ELEMENT_TYPES.get(port.type) for port in self._session.get_inputs()}
        if set(self._types) - {"attention_mask"} != {"input_values"}:
            raise InputError(_("{path}: a CTC model must take the waveform, as input_values.", path=path))
        self._limit = PIECE_SECONDS * self._hearing.sampling_rate
        self.runtime = runtime_of(self._session) | splitting_note(self._limit, self._hearing.sampling_rate)

    def respond(self, requests: Sequence[Request], settings: Settings) -> Iterator[Finished]:
        """One clip at a time: padding would change the answers."""
        for position, request in enumerate(requests):
            try:
                response = yield from self._transcribe(speech_of(request, self._hearing.sampling_rate))
            except InputError as error:
                response = faulted(str(error))
            yield [(position, response)]

    def _transcribe(self, samples: Samples) -> Generator[Finished, None, Response]:
        texts, seconds = [], 0.0
        for piece in split_at_pauses(samples, self._limit, self._hearing.sampling_rate):
            started = time.perf_counter()
            texts.append(self._text_of(piece))
            seconds += time.perf_counter() - started
            yield []
        return Response(joined(texts), seconds=seconds, alone=True)

    def _text_of(self, piece: Samples) -> str:
        piece = standardised(piece) if self._hearing.do_normalize else piece
        piece = np.pad(piece, (0, max(0, int(_SHORTEST_SECONDS * self._hearing.sampling_rate) - len(piece))))
        offered = {"input_values": piece, "attention_mask": np.ones_like(piece)}
        feeds = {name: offered[name][None].astype(element) for name, element in self._types.items()}
        logits = self._session.run(None, feeds)[0][0]
        if not np.isfinite(logits.max(axis=1)).all():
            raise InputError(_("The model's output is not finite."))
        best = (number for number, _repeats in groupby(logits.argmax(axis=1).tolist()))
        return " ".join("".join(self._symbols.get(number, "\ufffd") for number in best).split())


def traits(source: ModelSource) -> Traits:
    onnx_file_of(source.location)
    return TRAITS


def open_model(source: ModelSource) -> CtcRecogniser:
    return CtcRecogniser(Path(source.location), source.options.get("provider", ""))
