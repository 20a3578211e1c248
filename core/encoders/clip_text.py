"""CLIP's text tower in NumPy. A query takes less time here than importing torch would."""

from collections.abc import Sequence
from pathlib import Path

import ftfy
import numpy as np
from safetensors import safe_open
from tokenizers import Tokenizer

from beholder.core.encoders.hub import WEIGHTS
from beholder.core.vectors import Floats

CONTEXT, HEADS, BLOCKS = 77, 8, 12


class ClipText:
    def __init__(self, files: dict[str, Path]) -> None:
        self._tokenizer = Tokenizer.from_file(str(files["tokenizer.json"]))
        self._tokenizer.enable_truncation(CONTEXT)
        self._tokenizer.enable_padding()
        with safe_open(files[WEIGHTS], "numpy") as file:
            own = (name for name in file.keys() if not name.startswith("visual."))  # noqa: SIM118
            self._weights = {name: np.asarray(file.get_tensor(name), np.float32) for name in own}

    def texts(self, texts: Sequence[str]) -> Floats:
        """Attention is causal, so nothing is lost by padding only to the longest text."""
        encoded = self._tokenizer.encode_batch([ftfy.fix_text(text) for text in texts])
        tokens = np.array([each.ids for each in encoded])
        x = self._weights["token_embedding.weight"][tokens]
        x += self._weights["positional_embedding"][: tokens.shape[1]]
        for block in range(BLOCKS):
            name = f"transformer.resblocks.{block}."
            x += self._attention(self._norm(x, name + "ln_1."), name + "attn.")
            hidden = self._linear(self._norm(x, name + "ln_2."), name + "mlp.c_fc.")
            x += self._linear(hidden * (1 + np.tanh(0.851 * hidden)) / 2, name + "mlp.c_proj.")
        ends = x[np.arange(len(x)), tokens.argmax(axis=1)]
        return self._norm(ends, "ln_final.") @ self._weights["text_projection"]

    def reads_whole(self, text: str) -> bool:
        return not self._tokenizer.encode(ftfy.fix_text(text)).overflowing

    def _attention(self, x: Floats, name: str) -> Floats:
        count, length, _ = x.shape
        parts = self._linear(x, name + "in_proj_").reshape(count, length, 3, HEADS, -1)
        queries, keys, values = parts.transpose(2, 0, 3, 1, 4)
        scores = queries @ keys.mT / keys.shape[-1] ** 0.5
        scores[..., ~np.tri(length, dtype=bool)] = -np.inf
        shares = np.exp(scores - scores.max(axis=-1, keepdims=True))
        mixed = shares @ values / shares.sum(axis=-1, keepdims=True)
        return self._linear(mixed.swapaxes(1, 2).reshape(x.shape), name + "out_proj.")

    def _linear(self, x: Floats, name: str) -> Floats:
        y = (self._weights[name + "weight"] @ x.reshape(-1, x.shape[-1]).T).T
        return (y + self._weights[name + "bias"]).reshape(*x.shape[:-1], -1)

    def _norm(self, x: Floats, name: str) -> Floats:
        scaled = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5)
        return scaled * self._weights[name + "weight"] + self._weights[name + "bias"]
