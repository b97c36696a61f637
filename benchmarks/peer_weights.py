"""kinlens's own YuNet and SFace, in the float32 form that the peers normally use."""

from pathlib import Path

from kinlens.faces.yunet import USUAL_SIDE, YUNET
from kinlens.models.backbone import INPUT_SHAPE, SFACE
from kinlens.runtime.graphs import edit_graph


def write_peer_weights(home: Path) -> list[Path]:
    """YuNet and SFace, where deepface looks for them, so that it downloads nothing."""
    assert SFACE.hub
    folder, targets = home / ".deepface/weights", []
    folder.mkdir(parents=True, exist_ok=True)
    for file, shape in ((YUNET, (1, 3, USUAL_SIDE, USUAL_SIDE)), (SFACE.hub, INPUT_SHAPE)):
        targets.append(folder / file.name.replace("_int8bq", ""))
        targets[-1].write_bytes(edit_graph(file.get(), shape, taps=(), int8=False))
    return targets
