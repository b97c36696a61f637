"""A face network of fixed input size, in OpenVINO, which runs it in under half the time.

The small networks stay in ONNX Runtime: it loads them faster, and needs no memory for each new
size of photo.
"""

import itertools
import sys
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import numpy as np

from kinlens.arrays import Floats
from kinlens.errors import ModelError
from kinlens.files import short_digest, write_atomically
from kinlens.runtime.network import edited_graph
from kinlens.runtime.threads import in_background, thread_count

CONVERTER = "openvino.tools.ovc"
PROCESSOR_TRAITS = ("FULL_DEVICE_NAME", "OPTIMIZATION_CAPABILITIES")
WAITS_A_COPY = 8  # loading a copy takes about as long as so many calls


@cache
def _core() -> Any:
    # The converter reports usage as soon as it is imported. OpenVINO loads without it.
    sys.modules.setdefault(CONVERTER, None)  # type: ignore[arg-type]
    import openvino

    if not sys.modules.get(CONVERTER):
        sys.modules.pop(CONVERTER, None)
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
        self._load = partial(_compile, path, edited, shape, "bf16" if narrow else "f32")
        self._waits = itertools.count(1)
        # A copy for each thread: one copy with several streams hands each call to another thread.
        self._idle: SimpleQueue[Future[Any]] = SimpleQueue()
        self._idle.put(in_background(self._load))

    def __call__(self, image: Floats) -> list[Floats]:
        waits = next(self._waits) if self._idle.empty() else 0
        if waits in range(WAITS_A_COPY, WAITS_A_COPY * thread_count(), WAITS_A_COPY):
            copy = in_background(self._load)
        else:
            copy = self._idle.get()
        try:
            return list(copy.result()(image).values())
        finally:
            self._idle.put(copy)


def _compile(path: Path, edited: Path, shape: Sequence[int], precision: str) -> Any:
    core = _core()
    options = {
        "NUM_STREAMS": 1,
        "INFERENCE_NUM_THREADS": 1,
        "ENABLE_CPU_PINNING": False,
        "INFERENCE_PRECISION_HINT": precision,
    }
    # Machines can share a cache. OpenVINO's own is not written atomically, so it is not used.
    traits = [core.get_property("CPU", name) for name in PROCESSOR_TRAITS]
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
