"""Train the shipped aligner: python experiments/train_aligner.py DATA"""

from pathlib import Path

import typer

from kinlens.faces.finder import FaceFinder
from kinlens.learning.aligner import train_aligner
from kinlens.learning.corpus import read_corpus
from kinlens.learning.run import Run
from kinlens.runtime.network import WEIGHTS


def main(data: Path, steps: int = 8000) -> None:
    tests = [data / "FIW", data / "FIW-aligned"]
    corpus = read_corpus([data / "FIW", data / "LFW"], FaceFinder("yunet"), keep_out=tests)
    train_aligner(corpus, WEIGHTS / "aligner.onnx", Run(), steps)


if __name__ == "__main__":
    typer.run(main)
