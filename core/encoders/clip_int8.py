"""CLIP's image tower in int8 on OpenVINO, built from the published weights. docs/speed.md has why.

int8 is too coarse for CLIP as it stands, as a few channels dwarf the rest. A rotation of the
residual stream spreads them over all channels and changes no result, so that a fixed range fits
every normalised input and nothing has to be calibrated.
"""

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from safetensors import safe_open

from beholder.core.encoders import openvino_runtime
from beholder.core.encoders.models import Model
from beholder.core.encoders.pixels import Pixels
from beholder.core.vectors import Floats

openvino = openvino_runtime.load()
ops = openvino.opset13

Node: TypeAlias = Any
Linear: TypeAlias = tuple[Floats, Floats]
"""Weights, a row for each output, and the bias."""

SIDE, PATCH, WIDTH, HEADS, BLOCKS = 224, 16, 768, 12, 12
ACROSS = SIDE // PATCH
TOKENS = ACROSS**2 + 1


class Int8Encoder:
    """Each core embeds an image of its own."""

    def __init__(self, weights: Path) -> None:
        settings = {
            "PERFORMANCE_HINT": "THROUGHPUT",
            "INFERENCE_PRECISION_HINT": "f32",
            "ENABLE_CPU_PINNING": False,
        }
        compiled = openvino.Core().compile_model(_Tower(weights).model(), "CPU", settings)
        self._queue = openvino.AsyncInferQueue(compiled)
        self._queue.set_callback(lambda done, row: np.copyto(row, done.output_tensors[0].data))
        self._in_use = threading.Lock()
        self.batch_size = 4 * len(self._queue)

    def images(self, pixels: Sequence[Pixels]) -> Floats:
        vectors = np.empty((len(pixels), Model.CLIP.spec.dimensions), np.float32)
        with self._in_use:
            for each, row in zip(pixels, vectors, strict=True):
                self._queue.start_async([each], row)
            self._queue.wait_all()
        return vectors


class _Tower:
    def __init__(self, weights: Path) -> None:
        self._file = safe_open(weights, "numpy")
        random = np.random.default_rng(0)
        # It leaves the direction of all ones alone, so a layer norm's mean stays what it was.
        first, second = (
            np.linalg.qr(np.c_[np.ones(WIDTH), random.normal(size=(WIDTH, WIDTH - 1))])[0]
            for _ in range(2)
        )
        self._rotation = (first @ second.T).astype(np.float32)
        within_head = np.linalg.qr(random.normal(size=(WIDTH // HEADS,) * 2))[0]
        self._head_rotation = np.kron(np.eye(HEADS), within_head).astype(np.float32)

    def model(self) -> Any:
        pixels = ops.parameter([SIDE, SIDE, 3], np.uint8)
        x = self._embedded(pixels)
        for block in range(BLOCKS):
            x = self._block(x, f"transformer.resblocks.{block}.", block == BLOCKS - 1)
        projection = self._after_norm("ln_post.", (self._read("proj").T, np.zeros(1, np.float32)))
        return openvino.Model([_reshaped(_exact(_normalised(x), projection), -1)], [pixels])

    def _embedded(self, pixels: Node) -> Node:
        mean, deviation = 255 * np.array(Model.CLIP.spec.colours, np.float32)
        scaled = (ops.convert(pixels, "f32") - ops.constant(mean)) / ops.constant(deviation)
        squares = ops.transpose(_reshaped(scaled, ACROSS, PATCH, ACROSS, PATCH, 3), [0, 2, 4, 1, 3])
        filters = self._read("conv1.weight").reshape(WIDTH, -1)
        patches = ops.matmul(_reshaped(squares, 1, TOKENS - 1, -1), filters, False, True)
        x = ops.concat([ops.constant(self._read("class_embedding")[None, None]), patches], 1)
        x = _normalised(x + ops.constant(self._read("positional_embedding")))
        gain, bias = self._linear("ln_pre.")
        return _exact(x, (self._rotation.T * gain, bias @ self._rotation))

    def _block(self, x: Node, name: str, is_last: bool) -> Node:
        """Only the class token of the last block is ever read, so the others are not worked out."""
        attended = self._attention(x, name, is_last)
        weights, bias = self._into_stream(name + "attn.out_proj.")
        mix = (weights @ self._head_rotation, bias)
        widen = self._after_norm(name + "ln_2.", self._linear(name + "mlp.c_fc."))
        narrow = self._into_stream(name + "mlp.c_proj.")
        if is_last:
            x = _class_token(x) + _exact(attended, mix)
            return x + _exact(_quick_gelu(_exact(_normalised(x), widen)), narrow)
        length = ops.reduce_l2(attended, [2], True) + _number(1e-6)
        x = x + _int8_by_token(attended, length, mix, -6 / WIDTH**0.5, 6 / WIDTH**0.5)
        hidden = _quick_gelu(_int8(_normalised(x), widen, -4, 4))
        # The activation's least value is −0.164, and this range has zero on one of its steps.
        peak = ops.maximum(ops.reduce_max(hidden, [2], True), _number(1.5))
        return x + _int8_by_token(hidden, peak, narrow, -26 / 229, 1)

    def _attention(self, x: Node, name: str, is_last: bool) -> Node:
        weights, bias = self._after_norm(name + "ln_1.", self._linear(name + "attn.in_proj_"))
        for part in (weights, bias):
            part[2 * WIDTH :] = self._head_rotation.T @ part[2 * WIDTH :]
        parts = ops.split(_int8(_normalised(x), (weights, bias), -4, 4), 2, 3).outputs()
        if is_last:
            parts[0] = _class_token(parts[0])
        heads = [ops.transpose(_reshaped(p, 1, -1, HEADS, 64), [0, 2, 1, 3]) for p in parts]
        attended = ops.scaled_dot_product_attention(*heads)
        return _reshaped(ops.transpose(attended, [0, 2, 1, 3]), 1, -1, WIDTH)

    def _after_norm(self, norm: str, linear: Linear) -> Linear:
        """With the layer norm's gain and bias in it, reading the rotated stream."""
        (gain, shift), (weights, bias) = self._linear(norm), linear
        return (weights * gain) @ self._rotation, bias + weights @ shift

    def _into_stream(self, name: str) -> Linear:
        weights, bias = self._linear(name)
        return self._rotation.T @ weights, bias @ self._rotation

    def _linear(self, name: str) -> Linear:
        return self._read(name + "weight"), self._read(name + "bias")

    def _read(self, name: str) -> Floats:
        return np.asarray(self._file.get_tensor("visual." + name), np.float32)


def _int8(x: Node, linear: Linear, low: float, high: float) -> Node:
    """As a 1×1 convolution, for which OpenVINO has fast int8 code on every x86 processor."""
    weights, bias = linear
    scales = np.abs(weights).max(axis=1) / 127
    whole = np.rint(weights / scales[:, None]).astype(np.int8)
    levels = ops.fake_quantize(x, *map(_number, (low, high, 0, 255)), 256)
    steps = (scales * (high - low) / 255)[:, None, None, None]
    filters = ops.convert(ops.constant(whole[:, :, None, None]), "f32") * ops.constant(steps)
    planes = ops.transpose(ops.unsqueeze(levels, 1), [0, 3, 1, 2])
    y = ops.convolution(planes, filters, [1, 1], [0, 0], [0, 0], [1, 1])
    offsets = (bias + low * scales * whole.sum(axis=1)).astype(np.float32)
    y = y + ops.constant(offsets[None, :, None, None])
    return ops.squeeze(ops.transpose(y, [0, 2, 3, 1]), 1)


def _int8_by_token(x: Node, size: Node, linear: Linear, low: float, high: float) -> Node:
    """For inputs whose `size` differs from token to token."""
    weights, bias = linear
    return _int8(x / size, (weights, 0 * bias), low, high) * size + ops.constant(bias)


def _exact(x: Node, linear: Linear) -> Node:
    weights, bias = linear
    return ops.matmul(x, np.ascontiguousarray(weights), False, True) + ops.constant(bias)


def _normalised(x: Node) -> Node:
    return ops.mvn(x, [2], True, 1e-5, "inside_sqrt")


def _quick_gelu(x: Node) -> Node:
    return ops.swish(x, _number(1.702))


def _class_token(x: Node) -> Node:
    return ops.gather(x, [0], 1)


def _reshaped(x: Node, *shape: int) -> Node:
    return ops.reshape(x, list(shape), False)


def _number(value: float) -> Node:
    return ops.constant(np.float32(value))
