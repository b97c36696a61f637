"""kinlens's own YuNet and SFace, in the float32 form that the peers normally use."""

from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper

from kinlens.faces.yunet import YUNET
from kinlens.models.backbone import SFACE


def write_peer_weights(home: Path) -> list[Path]:
    """YuNet and SFace, where deepface looks for them, so that it downloads nothing."""
    folder = home / ".deepface/weights"
    folder.mkdir(parents=True, exist_ok=True)
    sources = [file.get() for file in (YUNET, SFACE.hub) if file]
    targets = [folder / source.name.replace("_int8bq", "") for source in sources]
    for source, target in zip(sources, targets, strict=True):
        onnx.save(_in_float32(onnx.load(source)), target)
    return targets


def _in_float32(model: onnx.ModelProto) -> onnx.ModelProto:
    """Weights become plain constants: neither quantised, nor reshaped, nor listed as inputs."""
    graph = model.graph
    weights = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    nodes = []
    for node in graph.node:
        known = [weights[name] for name in node.input if name in weights]
        if node.op_type == "DequantizeLinear" and len(known) == len(node.input):
            weights[node.output[0]] = _dequantised(node, *known)
        elif node.op_type == "Reshape" and len(known) == len(node.input):
            weights[node.output[0]] = known[0].reshape(known[1])
        else:
            nodes.append(node)
    used = {name for node in nodes for name in node.input}
    inputs = [value for value in graph.input if value.name in used - weights.keys()]
    constants = [numpy_helper.from_array(v, name) for name, v in weights.items() if name in used]
    graph.CopyFrom(onnx.helper.make_graph(nodes, graph.name, inputs, graph.output, constants))
    return model


def _dequantised(node: onnx.NodeProto, values: np.ndarray, *per_block: np.ndarray) -> np.ndarray:
    options = {attribute.name: attribute.i for attribute in node.attribute}
    axis = options.get("axis", 1)
    block = np.arange(values.shape[axis]) // options["block_size"]
    scale, *zero = (np.take(array.astype(np.float32), block, axis) for array in per_block)
    return (values.astype(np.float32) - sum(zero)) * scale
