"""One ONNX file, ready to run."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from kinlens.errors import ModelError
from kinlens.files import cache_dir, short_digest, write_atomically

WEIGHTS = Path(__file__).parents[1] / "weights"
EDITS_VERSION = 2  # raise it when graphs.py changes what it writes


class Network:
    """Call it with the graph's inputs, in order, for a list of its outputs. Thread-safe.

    It runs on one thread: these networks are small, and go faster side by side than split up.
    """

    def __init__(self, path: Path) -> None:
        # The official builds report usage unless this is set before they load.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        # Our int8 is only storage: expand it once, at load.
        options.add_session_config_entry("session.disable_quant_qdq", "1")
        try:
            self._session = onnxruntime.InferenceSession(
                path.read_bytes(), options, providers=["CPUExecutionProvider"]
            )
        except Exception as error:  # ONNX Runtime's errors share no base class
            raise ModelError(f"{path}: cannot load this network: {error}") from error
        self._inputs = [node.name for node in self._session.get_inputs()]

    def __call__(self, *inputs: NDArray[Any]) -> list[NDArray[Any]]:
        return self._session.run(None, dict(zip(self._inputs, inputs, strict=True)))


def edited_graph(
    path: Path,
    sha256: str,
    shape: Sequence[int | None],
    taps: Sequence[int] = (),
    int8: bool = False,
) -> Path:
    """Someone else's network, after the edits of `graphs`, in the cache."""
    name = short_digest([sha256, repr((EDITS_VERSION, shape, taps, int8))])
    edited = cache_dir() / "graphs" / f"{name}.onnx"
    if not edited.exists():
        from kinlens.runtime.graphs import edit_graph

        write_atomically(edited, edit_graph(path, shape, taps, int8))
    return edited
