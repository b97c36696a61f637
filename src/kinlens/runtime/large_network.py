"""A face network of fixed input size, in OpenVINO, which runs it in a third of the time.

The small networks stay in ONNX Runtime: it loads them faster, and needs no memory for each new
size of photo.
"""

import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from kinlens.arrays import Floats
from kinlens.errors import ModelError
from kinlens.runtime.network import edited_graph
from kinlens.runtime.threads import Spares, thread_count

CONVERTER = "openvino.tools.ovc"


@cache
def _core() -> Any:
    # The converter reports usage as soon as it is imported. OpenVINO loads without it.
    sys.modules.setdefault(CONVERTER, None)  # type: ignore[arg-type]
    import openvino

    if sys.modules[CONVERTER] is None:
        del sys.modules[CONVERTER]
    return openvino.Core()


def has_narrow_products() -> bool:
    """Whether the processor multiplies bfloat16. All that do also add up int8 without overflow."""
    return "BF16" in _core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")


class LargeNetwork:
    """Call it for a list of its outputs and `taps`. Thread-safe; each call runs on one core.

    It computes in bfloat16 where that is faster, and with `int8` also in 8 bits.
    """

    def __init__(
        self, path: Path, sha256: str, shape: Sequence[int], taps: Sequence[int], int8: bool
    ) -> None:
        narrow = has_narrow_products()
        options = {
            "NUM_STREAMS": thread_count(),
            "INFERENCE_NUM_THREADS": thread_count(),
            "ENABLE_CPU_PINNING": False,
            "INFERENCE_PRECISION_HINT": "bf16" if narrow else "f32",
        }
        edited = edited_graph(path, sha256, shape, taps, int8 and narrow)
        try:
            # Compiled each time: a network from OpenVINO's own cache gave other outputs.
            compiled = _core().compile_model(edited, "CPU", options)
        except RuntimeError as error:
            cause = str(error).strip().splitlines()[-1]
            raise ModelError(f"{path}: cannot load it for inputs of {shape}: {cause}") from error
        self._requests = Spares(compiled.create_infer_request)

    def __call__(self, image: Floats) -> list[Floats]:
        with self._requests.lend() as request:
            return list(request.infer([image]).values())
