"""Pictures of a training run."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from kinlens.arrays import Floats
from kinlens.faces.regions import REGION_SIZE, Region
from kinlens.learning.run import Curve

UNITS_SHOWN = 12


def draw_curves(curves: Mapping[str, Curve], path: Path) -> None:
    """A panel a stage: its loss and, where it was measured, the AUC on the tuning families."""
    drawn = {stage: curve for stage, curve in curves.items() if curve}
    columns = min(len(drawn), 3)
    rows = -(-len(drawn) // columns)
    figure = Figure(figsize=(3.8 * columns, 2.3 * rows), layout="constrained")
    for place, (stage, curve) in enumerate(drawn.items(), start=1):
        steps, losses, scores = zip(*curve, strict=True)
        axes = figure.add_subplot(rows, columns, place, title=stage, ylabel="loss")
        axes.plot(steps, losses, marker=".")
        if scores[0] is not None:
            twin = axes.twinx()
            twin.plot(steps, scores, color="C1")
            twin.set_ylabel("tuning AUC", color="C1")
    figure.supxlabel("step, or epoch of a pre-trained layer", fontsize="medium")
    figure.savefig(path, dpi=80)


def draw_filters(layers: Mapping[Region, tuple[Floats, Floats]], path: Path) -> None:
    """A row a region: its first layer's filters, then the effective weights of some units."""
    columns = UNITS_SHOWN + max(len(filters) for filters, _ in layers.values())
    figure = Figure(figsize=(0.7 * columns + 0.4, 0.75 * len(layers) + 0.4), layout="constrained")
    for row, (region, (filters, weights)) in enumerate(layers.items()):
        units = weights.T[np.linspace(0, weights.shape[1] - 1, UNITS_SHOWN, dtype=int)]
        for column, image in enumerate([*filters, *units.reshape(-1, REGION_SIZE, REGION_SIZE)]):
            axes = figure.add_subplot(len(layers), columns, row * columns + column + 1)
            limit, colours = np.abs(image).max(), "RdBu_r" if column < len(filters) else "gray"
            axes.imshow(image, cmap=colours, vmin=-limit, vmax=limit)
            axes.set(xticks=[], yticks=[], ylabel=region if column == 0 else "")
    figure.suptitle("First layer: filters (in colour), and what units see", fontsize="medium")
    figure.savefig(path, dpi=80)
