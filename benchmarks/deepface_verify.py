"""deepface on SFace and YuNet: deepface_verify.py HOME A B. It raises if a photo has no face."""

import os
import sys
from collections.abc import Callable
from pathlib import Path


def verifier(home: Path | str, a: Path | str, b: Path | str) -> Callable[[], float]:
    os.environ.update(DEEPFACE_HOME=str(home), DEEPFACE_LOG_LEVEL="30", yunet_score_threshold="0.7")
    from deepface import DeepFace

    return lambda: DeepFace.verify(str(a), str(b), "SFace", "yunet")["distance"]


if __name__ == "__main__":
    print(verifier(*sys.argv[1:])())
