"""A decoder's forward pass over one key-value cache, which ONNX Runtime updates in place."""

from pathlib import Path
from typing import Any

import numpy as np
import psutil
from numpy.typing import NDArray

from engines.errors import InputError
from engines.i18n import _
from engines.models.language.config import GenaiConfig
from engines.models.onnx_session import ELEMENT_TYPES, open_session

Tokens = NDArray[np.int64]
CACHE_SHARE_OF_FREE_MEMORY = 0.4


class Decoder:
    def __init__(self, folder: Path, config: GenaiConfig) -> None:
        self.config = decoder = config.model.decoder
        if Path(decoder.filename).is_absolute() or ".." in Path(decoder.filename).parts:
            raise InputError(
                _("{path}: the model refers to “{name}”, outside its folder.", path=folder, name=decoder.filename)
            )
        self.session = open_session(folder / decoder.filename)
        self.input_types = {port.name: ELEMENT_TYPES.get(port.type) for port in self.session.get_inputs()}
        inputs, outputs = decoder.inputs, decoder.outputs
        self.cache_names = [
            (past % layer, present % layer)
            for layer in range(decoder.num_hidden_layers)
            for past, present in (
                (inputs.past_key_names, outputs.present_key_names),
                (inputs.past_value_names, outputs.present_value_names),
            )
        ]
        needed = {inputs.input_ids, inputs.attention_mask, *(past for past, _present in self.cache_names)}
        is_plain = set(self.input_types) - {inputs.position_ids} == needed and all(self.input_types.values())
        if not (is_plain and config.search.past_present_share_buffer):
            message = _(
                "{path}: this kind of decoder is not supported. Build it for the CPU, in fp32 or int4, "
                "with the onnxruntime-genai builder.",
                path=folder,
            )
            raise InputError(message)
        self.cache_type = np.dtype(self.input_types[self.cache_names[0][0]])

    def rows_that_fit(self, capacity: int) -> int:
        per_token = len(self.cache_names) * self.config.num_key_value_heads * self.config.head_size
        budget = psutil.virtual_memory().available * CACHE_SHARE_OF_FREE_MEMORY
        return max(1, int(budget // (per_token * capacity * self.cache_type.itemsize)))


class Cache:
    """Keys and values for `rows` sequences of up to `capacity` tokens. A run of rows is one block of memory."""

    def __init__(self, decoder: Decoder, rows: int, capacity: int) -> None:
        config = decoder.config
        self._decoder = decoder
        shape = (len(decoder.cache_names), rows, config.num_key_value_heads, capacity, config.head_size)
        self._memory = np.zeros(shape, decoder.cache_type)
        self._prompts = np.full((rows, capacity), -1, np.int64)  # the prompt that each row holds
        self._bindings: dict[tuple[int, int], Any] = {}

    def copy_row(self, source: int, target: int, length: int) -> None:
        if source != target:
            for tensor in self._memory:  # One at a time, or numpy copies twice for fear of an overlap.
                tensor[target, :, :length] = tensor[source, :, :length]
            self._prompts[target] = self._prompts[source]

    def claim(self, row: int, prompt: Tokens, *, share: bool) -> int:
        """Gives the row to a prompt, starting from the longest prefix that any row holds. Returns that length."""
        shared = 0
        if share:
            differs = self._prompts[:, : len(prompt)] != prompt
            differs[:, -1] = True  # The last token is always run, for its logits.
            lengths = differs.argmax(axis=1)
            shared = int(lengths.max())
            self.copy_row(row if lengths[row] == shared else int(lengths.argmax()), row, shared)
        self._prompts[row] = -1
        self._prompts[row, : len(prompt)] = prompt
        return shared

    def _binding(self, first_row: int, rows: int) -> Any:
        if (first_row, rows) not in self._bindings:
            binding = self._bindings[first_row, rows] = self._decoder.session.io_binding()
            for (past, present), tensor in zip(self._decoder.cache_names, self._memory, strict=True):
                block = tensor[first_row : first_row + rows]
                place = ("cpu", 0, block.dtype.type, block.shape, block.ctypes.data)
                binding.bind_input(past, *place)
                binding.bind_output(present, *place)
        return self._bindings[first_row, rows]

    def forward(self, first_row: int, tokens: Tokens, lengths: Tokens) -> NDArray[np.floating]:
        """Appends a line of `tokens` to each row, which then has its `lengths`. Returns each row's next logits."""
        decoder, names = self._decoder, self._decoder.config.inputs
        feeds = {
            names.input_ids: tokens,
            # GroupQueryAttention takes each row's length from a right-padded mask.
            names.attention_mask: np.arange(lengths.max()) < lengths[:, None],
            names.position_ids: lengths[:, None] + np.arange(-tokens.shape[1], 0),
        }
        types = decoder.input_types
        feeds = {name: np.ascontiguousarray(feed, types[name]) for name, feed in feeds.items() if name in types}
        binding = self._binding(first_row, len(tokens))
        for name, feed in feeds.items():
            binding.bind_cpu_input(name, feed)
        binding.bind_output(decoder.config.outputs.logits)
        decoder.session.run_with_iobinding(binding)
        logits: NDArray[np.floating] = binding.get_outputs()[-1].numpy()[:, -1].copy()
        binding.bind_output(decoder.config.outputs.logits)  # Lets go of the logits.
        return logits
