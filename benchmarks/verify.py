"""Time `verify` from cold and warm, and its peak memory: python benchmarks/verify.py

On enlarged copies of the demo's portraits. For Linux and macOS, on a quiet machine.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from importlib.resources import files
from pathlib import Path

import kinlens
from kinlens.models.catalogue import SHIPPED

PORTRAITS = (
    files("skimage") / "data/astronaut.png",
    files("matplotlib") / "mpl-data/sample_data/grace_hopper.jpg",
)
SIZES = {"0.3 MP": (640, 480), "12 MP": (4000, 3000), "48 MP": (8000, 6000)}
RUNS = 7
# In a process of its own, since a child's peak memory starts at its parent's.
ENLARGE = """
import sys
from PIL import Image, ImageOps
source, target, *size = sys.argv[1:]
ImageOps.pad(Image.open(source), tuple(map(int, size))).save(target, quality=92)
"""


def cold(photos: list[Path], model: str) -> tuple[float, float]:
    """Seconds and megabytes of the whole command."""
    command = [sys.executable, "-m", "kinlens", "verify", *map(str, photos), "--model", model]
    start = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"failed: {' '.join(command)}")
    return time.perf_counter() - start, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def warm(photos: list[Path], model: str) -> float:
    start = time.perf_counter()
    kinlens.verify(*photos, model=model)
    return time.perf_counter() - start


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        pairs = {label: [Path(folder, f"{label} {side}.jpg") for side in "ab"] for label in SIZES}
        for label, photos in pairs.items():
            for source, target in zip(PORTRAITS, photos, strict=True):
                arguments = map(str, (source, target, *SIZES[label]))
                subprocess.run([sys.executable, "-c", ENLARGE, *arguments], check=True)
        cases = [(model, label) for model in SHIPPED for label in SIZES]
        commands = [[cold(pairs[label], model) for _ in range(RUNS)] for model, label in cases]
        print("| Model | Two JPEGs of | Command | Peak memory | Library, warm |")
        print("|---|---|---|---|---|")
        for (model, label), runs in zip(cases, commands, strict=True):
            seconds, megabytes = map(statistics.median, zip(*runs, strict=True))
            again = 1000 * statistics.median(warm(pairs[label], model) for _ in range(RUNS))
            print(f"| {model} | {label} | {seconds:.2f} s | {megabytes:.0f} MB | {again:.0f} ms |")


if __name__ == "__main__":
    main()
