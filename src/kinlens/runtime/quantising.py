"""Marking the products of an ONNX graph to run in 8 bits, without sample data."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, helper

Weights = dict[str, NDArray[Any]]

DEVIATIONS = 10  # beyond so many a value is clipped; the tails are long, and 6 rounds worse


def stored_as_int8(name: str, weights: Weights, axis: int = 0) -> NodeProto:
    """Round a tensor, with a scale for each index of `axis`. Gives the node that restores it."""
    values = weights.pop(name)
    others = tuple(other for other in range(values.ndim) if other != axis)
    scales = np.abs(values).max(axis=others, keepdims=True).clip(1e-12) / 127
    stored = {
        f"{name}/int8": np.rint(values / scales).astype(np.int8),
        f"{name}/scale": scales.ravel(),
    }
    weights |= stored
    return helper.make_node("DequantizeLinear", list(stored), [name], axis=axis)


def in_eight_bits(nodes: list[NodeProto], weights: Weights) -> list[NodeProto]:
    """For a MobileNet, each of whose 1x1 convolutions follows a batch normalisation and a PReLU."""
    source_of = {node.output[0]: node for node in nodes}
    edited = []
    for node in nodes:
        if node.op_type == "Gemm":
            edited.append(stored_as_int8(node.input[1], weights))
        elif node.op_type == "Conv" and weights[node.input[1]].shape[2:] == (1, 1):
            prelu = source_of[node.input[0]]
            limits = _range_of(prelu, source_of[prelu.input[0]], weights)
            edited += _rounded(node.input[0], limits, weights)
            node.input[0] = edited[-1].output[0]
            edited.append(stored_as_int8(node.input[1], weights))
        edited.append(node)
    return edited


def _range_of(prelu: NodeProto, normalisation: NodeProto, weights: Weights) -> tuple[float, float]:
    """A normalisation's gain and shift are the spread and the mean of what it gives."""
    spread, mean = (weights[name] for name in normalisation.input[1:3])
    ends = mean + DEVIATIONS * np.array([[-1], [1]]) * spread
    bent = np.where(ends > 0, ends, ends * weights[prelu.input[1]].ravel())
    return min(bent.min(), 0), bent.max()


def _rounded(name: str, limits: tuple[float, float], weights: Weights) -> list[NodeProto]:
    step = (limits[1] - limits[0]) / 255
    grid: Weights = {
        f"{name}/step": np.array(step, np.float32),
        f"{name}/zero": np.array(round(-limits[0] / step), np.uint8),
    }
    weights |= grid
    return [
        helper.make_node("QuantizeLinear", [name, *grid], [f"{name}/uint8"]),
        helper.make_node("DequantizeLinear", [f"{name}/uint8", *grid], [f"{name}/rounded"]),
    ]
