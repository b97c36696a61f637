"""A face network of fixed input size, in OpenVINO, which runs it in a third of the time.

The small networks stay in ONNX Runtime: it loads them faster, and needs no memory for each new
size of photo.
"""

import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from kinlens.arrays import Floats
from kinlens.errors import ModelError
from kinlens.files import short_digest, write_atomically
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

    It computes in bfloat16 where that is faster, and with `int8` also in 8 bits. It loads in the
    background, while the caller finds the first faces.
    """

    def __init__(
        self, path: Path, sha256: str, shape: Sequence[int], taps: Sequence[int], int8: bool
    ) -> None:
        narrow = has_narrow_products()
        edited = edited_graph(path, sha256, shape, taps, int8 and narrow)
        loader = ThreadPoolExecutor(1)
        compiled = loader.submit(_compile, path, edited, shape, "bf16" if narrow else "f32")
        loader.shutdown(wait=False)
        self._requests = Spares(lambda: compiled.result().create_infer_request())

    def __call__(self, image: Floats) -> list[Floats]:
        with self._requests.lend() as request:
            return list(request.infer([image]).values())


def _compile(path: Path, edited: Path, shape: Sequence[int], precision: str) -> Any:
    core = _core()
    options = {
        "NUM_STREAMS": thread_count(),
        "INFERENCE_NUM_THREADS": thread_count(),
        "ENABLE_CPU_PINNING": False,
        "INFERENCE_PRECISION_HINT": precision,
    }
    # Machines can share a cache. OpenVINO's own is not written atomically, so it is not used.
    traits = [
        core.get_property("CPU", n) for n in ("FULL_DEVICE_NAME", "OPTIMIZATION_CAPABILITIES")
    ]
    release = core.get_versions("CPU")["CPU"].build_number
    cached = edited.with_suffix(f".{short_digest([release, repr(traits), repr(options)])}")
    with suppress(OSError, RuntimeError):
        return core.import_model(cached.read_bytes(), "CPU", options)
    try:
        compiled = core.compile_model(edited, "CPU", options)
    except RuntimeError as error:
        raise ModelError(f"{path}: expected a network that runs on inputs of {shape}") from error
    with suppress(OSError, RuntimeError):
        exported = compiled.export_model().getvalue()
        # Some graphs come back from an export with other outputs, and no error.
        probe = np.random.default_rng(0).uniform(0, 255, shape).astype(np.float32)
        again = core.import_model(exported, "CPU", options)
        if all(map(np.array_equal, compiled(probe).values(), again(probe).values())):
            write_atomically(cached, exported)
    return compiled
