"""Edits that make a published ONNX graph fast and expose its inner layers."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from google.protobuf.message import DecodeError
from numpy.typing import NDArray
from onnx import helper, numpy_helper

from kinlens.errors import ModelError

Weights = dict[str, NDArray[Any]]


def edit_graph(path: Path, taps: Sequence[int]) -> bytes:
    """The graph for any image size, with the PReLU outputs numbered in `taps` (from 1) added."""
    try:
        model = onnx.load_model_from_string(path.read_bytes())
    except DecodeError as error:
        raise ModelError(f"{path}: not an ONNX file") from error
    graph = model.graph
    weights = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    needed = {name for node in graph.node for name in node.input} - weights.keys()
    inputs = [value for value in graph.input if value.name in needed]
    activations = [node.output[0] for node in graph.node if node.op_type == "PRelu"]
    if len(inputs) != 1 or not all(1 <= tap <= len(activations) for tap in taps):
        raise ModelError(
            f"{path}: expected one input and the PReLU layers {list(taps)}, "
            f"but it has {len(inputs)} inputs and {len(activations)} such layers"
        )

    nodes = []
    for node in graph.node:
        known = all(name in weights for name in node.input)
        if node.op_type == "DequantizeLinear" and known and _attribute(node, "block_size", 0):
            weights[node.output[0]] = _dequantise_blocks(node, weights)
        elif node.op_type == "PRelu" and _has_channel_slopes(node, weights):
            nodes += _prelu_as_convolutions(node, weights)
        else:
            nodes.append(node)

    used = {name for node in nodes for name in node.input}
    outputs = [value.name for value in graph.output] + [activations[tap - 1] for tap in taps]
    edited = helper.make_graph(
        nodes,
        graph.name,
        [_of_any_shape(inputs[0].name)],
        [_of_any_shape(name) for name in outputs],
        [numpy_helper.from_array(value, name) for name, value in weights.items() if name in used],
    )
    graph.CopyFrom(edited)
    return model.SerializeToString()


def _of_any_shape(name: str) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None)


def _attribute(node: onnx.NodeProto, name: str, default: int) -> int:
    return next((attribute.i for attribute in node.attribute if attribute.name == name), default)


def _dequantise_blocks(node: onnx.NodeProto, weights: Weights) -> NDArray[np.float32]:
    """ONNX Runtime refuses a tensor of one block, which YuNet has."""
    values, *per_block = (weights[name].astype(np.float32) for name in node.input)
    axis = _attribute(node, "axis", 1)
    block = np.arange(values.shape[axis]) // _attribute(node, "block_size", 0)
    scale, *zero = (np.take(array, block, axis) for array in per_block)
    return (values - sum(zero)) * scale


def _has_channel_slopes(node: onnx.NodeProto, weights: Weights) -> bool:
    slopes = weights.get(node.input[1])
    return slopes is not None and slopes.ndim >= 3 and slopes.shape[-3] == slopes.size > 1


def _prelu_as_convolutions(node: onnx.NodeProto, weights: Weights) -> list[onnx.NodeProto]:
    """PReLU(x) = a x + (1 - a) ReLU(x), in operators that keep the runtime's fast memory layout."""
    source, out = node.input[0], node.output[0]
    slopes = weights[node.input[1]].reshape(-1, 1, 1, 1)
    weights[f"{out}/a"], weights[f"{out}/1-a"] = slopes, 1 - slopes
    depthwise: dict[str, Any] = {"group": len(slopes), "kernel_shape": [1, 1]}
    return [
        helper.make_node("Relu", [source], [f"{out}/relu"]),
        helper.make_node("Conv", [source, f"{out}/a"], [f"{out}/linear"], **depthwise),
        helper.make_node("Conv", [f"{out}/relu", f"{out}/1-a"], [f"{out}/bent"], **depthwise),
        helper.make_node("Add", [f"{out}/linear", f"{out}/bent"], [out]),
    ]
